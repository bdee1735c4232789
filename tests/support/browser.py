"""Headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
FLAGS += "--disable-component-update --disable-sync --dump-dom"


def json_in_title(url, profile, *flags):
    """Open a page whose script leaves what it saw in the title."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", *FLAGS.split(), *as_root, *flags, f"--user-data-dir={profile}", url]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
