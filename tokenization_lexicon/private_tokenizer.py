"""Pushing to the Hub in private, unless the caller chooses otherwise.

Each of the two packages that travel with a checkpoint has this file, since neither may import the other.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from huggingface_hub import HfApi

if TYPE_CHECKING:
    from transformers.utils import PushToHubMixin as Base
else:
    Base = object


class PrivateByDefault(Base):
    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: object) -> object:
        """As in the library, but a public repository, new or not, needs `private=False`."""
        _claim(repo_id, private, kwargs.get("token"))
        return super().push_to_hub(repo_id, private=private, **kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike, *args: object, **kwargs: object) -> object:
        """As in the library, but with `push_to_hub` a public repository needs `private=False`."""
        if kwargs.get("push_to_hub"):
            name = str(kwargs.setdefault("repo_id", Path(save_directory).name))
            _claim(name, kwargs.get("private"), kwargs.get("token"))
        return super().save_pretrained(save_directory, *args, **kwargs)


def _claim(name: str, private: object, token: object) -> None:
    """The Hub ignores `private` where the repository exists."""
    if private is False:
        return
    api = HfApi(token=token if isinstance(token, str) else None)
    repository = api.create_repo(name, private=True, exist_ok=True).repo_id
    if not api.model_info(repository).private:
        raise ValueError(f"{repository} exists and is public. Choose another name, or pass private=False.")
