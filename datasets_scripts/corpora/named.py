"""Public corpora by name."""

import hashlib
import logging
import os
from pathlib import Path
from typing import NamedTuple

from datasets_scripts.corpora.swap import count_swapped, unswapped
from datasets_scripts.corpus import Corpus, load_hub_dataset, read_corpus, read_dataset
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.starter import starter_corpus

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30

logger = logging.getLogger(__name__)


class File(NamedTuple):
    split: str
    name: str
    sha256: str  # with LF line ends, so that a checkout on Windows passes too
    other_names: tuple[str, ...] = ()  # in other releases


class Publication(NamedTuple):
    folder: str
    credit: str
    files: list[File]
    address: str = ""  # under HOST; empty where users must get the files themselves


_CCKS2019 = Publication(
    "ccks2019",
    "Yidu-S4K, by Yidu Cloud for CCKS 2019, is given out by its publisher under its own terms",
    [
        File(
            "train",
            "subtask1_training_part1.txt",
            "21aa30b69cd1a6d5984123b3abf46787b8a7ed608613133e3cb30e7f153aa5ce",
        ),
        File(
            "train",
            "subtask1_training_part2.txt",
            "d03c80ef67c4eb4a38bb1a3788cba7c218a6b5783845d88d3c6f7d47e3e29b4a",
        ),
        File(
            "test",
            "subtask1_test_set_with_answer.json",
            "f27e1002754c222c013294f1409044a8adb7ed5afb3119be9d229b2d2123b32c",
        ),
    ],
)
PUBLICATIONS = {
    "ccks2019": _CCKS2019,
    "ccks2019-published": _CCKS2019,
    "cmeee": Publication(
        "cmeee",
        "CMeEE, from CHIP 2020, is given out with the CBLUE benchmark on Alibaba's Tianchi",
        [
            File(
                "train",
                "train_data.txt",
                "f0af5b0b23ef1c682bdc82ceb0a8acffe33139b66f5cc4f735017dfc9df3c37a",
                ("CMeEE_train.json", "CMeEE-V2_train.json"),
            ),
            File(
                "dev",
                "val_data.txt",
                "5841c297eadf9dc3d5daeaa848a43633065af534b8960d8a510c5b61ffa5b690",
                ("CMeEE_dev.json", "CMeEE-V2_dev.json"),
            ),
        ],
    ),
    "cmedqaner": Publication(
        "cmedqaner",
        "cMedQANER, by Alibaba (ChineseBLUE), Apache-2.0, for technical research",
        [
            File("train", "train.txt", "f8fb2385e00b91c6062b3ced1fef730c07f793d5a20ed2f3631f96b96e9fd2b2"),
            File("dev", "dev.txt", "24edab3aa8b7d8c45e638ad4a2e0437c09cbf4ea14d429fc5a4387f2e907f9d6"),
            File("test", "test.txt", "68975c9ce692c0d07fe7b2e17762191d2ca55048e6a23819b77de6f943109ffb"),
        ],
        "alibaba-research/ChineseBLUE/52eefc9d5cb1839348546c8a473c633d4d9d60a8/data/cMedQANER",
    ),
    "resume": Publication(
        "resume",
        "Resume NER, by Zhang and Yang (2018)",
        [
            File(
                "train", "train.char.bmes", "93b9bb0be5dd4730121587f9dc1378de3fbbe55cba1c575edec271f822c27be7"
            ),
            File("dev", "dev.char.bmes", "1b0d67153e6e8543e9444936ed1b107bd843078c282533898085e1a9aa293952"),
            File(
                "test", "test.char.bmes", "c4a9f42622819a4b59f66e184d446ebfa89b2f1dbba06e11d70675e59fe7e79b"
            ),
        ],
        "jiesutd/LatticeLSTM/24d17f4270f11d2f75046789d8b67eaa2b907dce/ResumeNER",
    ),
    "weibo": Publication(
        "weibo",
        "Weibo NER, by Peng and Dredze, revised by He and Sun, CC BY-SA 3.0",
        [
            File(
                "train",
                "weiboNER_2nd_conll.train",
                "4e8954c54ab33b0afc9a8abb85715c47422645cc6d1b49fdb24540f4a427e997",
            ),
            File(
                "dev",
                "weiboNER_2nd_conll.dev",
                "e72730d83aac680505280b6301c879b3ba470d29ac308979d48cdc58ee4907cc",
            ),
            File(
                "test",
                "weiboNER_2nd_conll.test",
                "faaf6c0ebde5348b935cfd5c89f0f22c9e0779d60667d8b5efbc647b6707d50e",
            ),
        ],
        "hltcoe/golden-horse/7a73c08e45ed94312af4ef2d97cc35a47d029e99/data",
    ),
}
NAMES = ("starter", *PUBLICATIONS)
_HUB_SPLITS = {"train": "train", "validation": "dev", "valid": "dev", "dev": "dev", "test": "test"}


def load_named(name: str, data_dir: PathLike | None = None, label: str | None = None) -> dict[str, Corpus]:
    """Give those of `train`, `dev` and `test` that a corpus in `NAMES`, or the Hub's `owner/name`, has.

    Files are sought in `data_dir` and in its subfolder named for the corpus, where downloads go too.
    """
    if "/" in name:
        return _load_from_hub(name, label)
    if (name := name.lower()) == "starter":
        return {"train": read_corpus(starter_corpus())}
    if name not in PUBLICATIONS:
        raise InputError(f"There is no dataset {name!r}. Choose one of {', '.join(NAMES)}, or owner/name.")
    publication = PUBLICATIONS[name]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "softlexicon"
    splits: dict[str, Corpus] = {}
    for file in publication.files:
        path = _locate(publication, file, Path(data_dir or cache).expanduser())
        is_known = _checksum(path.read_bytes()) == file.sha256
        if publication.address and not is_known:
            raise InputError(
                f"{path} is not the published file: its checksum differs. Move it away to download the "
                "published one, or name it as a file to use it as it is."
            )
        corpus = read_corpus(path)
        corpus.note("files of another release than the one measured", not is_known)
        if name == "ccks2019" and count_swapped(corpus.records):  # a copy may have been restored already
            corpus = unswapped(corpus)
        splits.setdefault(file.split, Corpus()).extend(corpus)
    return splits


def _load_from_hub(name: str, label: str | None) -> dict[str, Corpus]:
    splits: dict[str, Corpus] = {}
    for split, dataset in load_hub_dataset(name).items():
        try:
            if split not in _HUB_SPLITS:
                raise InputError(f"To use it, give hf:{name}@{split} as a file.")
            splits[_HUB_SPLITS[split]] = read_dataset(dataset, f"{name}@{split}", label)
        except InputError as error:
            if split == "train":
                raise
            logger.warning("The split %r is left out. %s", split, error)  # test labels are often withheld
    return splits


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _locate(publication: Publication, file: File, data_dir: Path) -> Path:
    for folder in (data_dir / publication.folder, data_dir):
        for name in (file.name, *file.other_names):
            if (folder / name).is_file():
                return folder / name
    if not publication.address:
        wanted = ", ".join(" or ".join([each.name, *each.other_names]) for each in publication.files)
        raise InputError(
            f"{file.name} is not in {data_dir}. {publication.credit}. "
            f"Put {wanted} in a folder, and name it with --data-dir."
        )
    return _download(publication, file, data_dir / publication.folder / file.name)


def _download(publication: Publication, file: File, path: Path) -> Path:
    import pooch

    url = f"{HOST}/{publication.address}/{file.name}"
    mend = f"Get it another way and put it in {path.parent}, or name its folder with --data-dir."
    logger.warning("Downloading %s of %s.", file.name, publication.credit)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        return Path(pooch.retrieve(url, file.sha256, path.name, path.parent, downloader=downloader))
    except OSError as error:
        raise InputError(f"{url} cannot be downloaded ({error}). {mend}") from error
    except ValueError as error:
        raise InputError(f"{url} arrived with the wrong checksum, perhaps from a proxy. {mend}") from error
