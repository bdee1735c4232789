import json

import pytest

from softlexicon.server import page
from softlexicon.server.page import language_for
from tests.support.browser import json_in_title
from tests.support.serving import OPERATION, serving

TEXT = f'其父因急性胆囊炎行{OPERATION}。<img src="x"><script>window.ran = 1</script>'
PROBE = """<script>
const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent.trim());
const until = async test => { while (!test()) await new Promise(wake => setTimeout(wake, 20)); };
const blocked = [];
addEventListener("securitypolicyviolation", event => blocked.push(event.blockedURI));
addEventListener("load", async () => {
  const seen = {};
  %s
  const loaded = performance.getEntriesByType("resource").map(entry => entry.name);
  seen.foreign = [...blocked, ...loaded.filter(url => !url.startsWith(location.origin))];
  document.title = JSON.stringify(seen);
});
</script>"""


@pytest.fixture
def browse(service, tmp_path):
    """Open a page in Chromium, run a script in it and give the `seen` that it filled in."""

    def run(path, script):
        def with_probe(app):
            async def probed(scope, receive, send):
                async def send_probed(message):
                    if "headers" in message:
                        message["headers"] = [
                            pair for pair in message["headers"] if pair[0] != b"content-length"
                        ]
                    else:
                        message["body"] += (PROBE % script).encode()
                    await send(message)

                await app(scope, receive, send_probed if scope["path"] == path else send)

            return probed

        with serving(service, wrap=with_probe) as client:
            flags = "--accept-lang=zh-CN", "--virtual-time-budget=20000"
            return json_in_title(f"{client.base_url}{path}", tmp_path, *flags)

    return run


def test_the_page_in_a_chinese_browser(browse):
    script = """
        const press = async (selector, text) => {
          note.value = text;
          document.querySelector(selector).click();
          await until(() => result.ariaBusy === "false");
        };
        await press("[type=button]", "");
        seen.example = [note.value.slice(0, 2), texts("mark").length > 2];
        await press("[type=submit]", TEXT);
        seen.marks = texts("mark");
        seen.row = texts("tbody tr:nth-child(2) :is(b, .pill)");
        seen.injected = [window.ran ?? 0, document.images.length];
        await press("[type=submit]", "好".repeat(20001));
        seen.tooLong = [fault.hidden, fault.textContent.slice(0, 15), result.textContent];"""
    seen = browse("/", script.replace("TEXT", json.dumps(TEXT).replace("</", "<\\/")))
    assert seen.pop("marks")[:2] == ["急性胆囊炎", OPERATION]
    assert seen == {
        "example": ["主诉", True],
        "row": [OPERATION, "非患者本人", "51.2300"],
        "injected": [0, 0],
        "tooLong": [False, "本页最多处理 20,000 字", ""],
        "foreign": [],
    }


def test_the_api_reference_loads_nothing_from_elsewhere(browse):
    script = """await until(() => texts(".opblock-summary-path").length);
        seen.paths = texts(".opblock-summary-path");"""
    seen = browse("/docs", script)
    assert {"/", "/annotate", "/code", "/health"} <= set(seen["paths"]) and seen["foreign"] == []


@pytest.mark.parametrize(
    ("header", "language"),
    [("zh-CN,zh;q=0.9,en;q=0.8", "zh"), ("ja,zh-TW;q=0.8", "zh"), ("en-US,zh;q=0.9", "en"), ("", "en")],
)
def test_the_language_is_the_browsers(header, language):
    assert language_for(header) == language


def test_both_languages_say_everything(client):
    def keys(words):
        return [(key, keys(value)) for key, value in words.items()] if isinstance(words, dict) else None

    assert keys(page.WORDS["zh"]) == keys(page.WORDS["en"])
    assert "Find entities" in client.get("/").text
    assert "No entities" in client.post("/view", json={"text": "好", "language": "en"}).text
