"""Which column of a list plays which role, by its name or by the user's word."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import name_of
from datasets_scripts.files.sources import MARK, Source
from datasets_scripts.files.tables import column_key
from datasets_scripts.files.verdicts import VERDICT_COLUMNS
from datasets_scripts.quoting import brief

CODE_SHAPE = r"(?:[A-Z]?[0-9]{1,3}\.[0-9xX]|[A-Z][0-9]{2}|[0-9]{2})[0-9A-Za-z.+*†/-]*"
CODE_CELL = re.compile(f"{CODE_SHAPE}|[0-9]+")

# Patterns for a column's folded name. A version or a remark may follow it: 名称v2.0, 编码(必填).
_AFTER = r"(v?[\d.]+版?|\(.*\))?"
_OF_SOMETHING_ELSE = (
    "企业|厂|公司|供应商|科室|部门|医院|机构|单位|医生|医师|患者|病人|用户|文件|拼音|五笔|助记|邮政|类别|类型|分类名"
    "|maker|manufacturer|company|department|hospital|doctor|patient|user|file"
)
_MINOR = "章|^节|类目|亚目|细目|英文|english"
_EXTRA = "附加|副编?码|副代码|次要|星号"
_NAME = "名称|通用名|商品名|药名|品名|病名|中文名|术语|name|term"
_CODE = r"编码|代码|主码|code|icd[\d-]*(cm[\d-]*)?码?"

ANY_NAME = (
    f"(?!.*({_OF_SOMETHING_ELSE}|{_MINOR})).*({_NAME}){_AFTER}",
    f"(?!.*({_OF_SOMETHING_ELSE})).*({_NAME}){_AFTER}",
)
ANY_CODE = (
    "code|主要编码",
    f"(?!.*({_OF_SOMETHING_ELSE}|{_MINOR}|{_EXTRA})).*({_CODE}){_AFTER}",
    f"(?!.*({_OF_SOMETHING_ELSE})).*({_CODE}){_AFTER}",
)
EXTRA_CODE = (f"(?=.*({_EXTRA})).*码{_AFTER}",)
VERDICT = ("|".join(VERDICT_COLUMNS),)

_UNUSED = re.compile(
    f"序号|编号|id|no\\.?|备注|说明|规格|剂型|单位|单价|厂家|拼音码?|助记码|词性|pinyin|notes?|remarks?"
    f"|.*({_OF_SOMETHING_ELSE}).*({_NAME}|{_CODE})|生产(企业|厂家)"
)
_ROLE_WORDS = re.compile(f"{_NAME}|{_CODE}|的")


class Roles(NamedTuple):
    """What a kind of list holds."""

    names: Mapping[str, Sequence[str]]  # for each role, patterns for its column's name, the surest first
    needed: Sequence[str]

    def candidates(self, role: str, header: Sequence[str]) -> list[list[int]]:
        """Group the columns that could play a role, the surest first."""
        keys = [column_key(name[:100]) for name in header]
        groups = ([n for n, key in enumerate(keys) if re.fullmatch(each, key)] for each in self.names[role])
        return list(filter(None, groups))

    def known(self, header: Sequence[str]) -> set[int]:
        """Give the columns whose names are usual in a header."""
        unused = {n for n, name in enumerate(header) if _UNUSED.fullmatch(column_key(name[:100]))}
        return unused.union(*(group for role in self.names for group in self.candidates(role, header)))


def named_columns(source: Source, header: Sequence[str], width: int) -> dict[str, int | None]:
    """Find the columns that the user named or numbered. An empty name means that no column has the role."""
    keys = list(map(column_key, header))
    found: dict[str, int | None] = {}
    for role, name in source.columns.items():
        if role == "sheet":
            continue
        if not name:
            found[role] = None
        elif column_key(name) in keys:
            found[role] = keys.index(column_key(name))
        elif re.fullmatch("[0-9]{1,5}", name) and 1 <= int(name) <= width:
            found[role] = int(name) - 1
        else:
            raise ask(source, f"there is no column {brief(name)}", role, header, range(width))
    return found


def columns_by_name(source: Source, roles: Roles, header: Sequence[str]) -> dict[str, int]:
    """Give each role its column. A role that is needed and has several is refused with the choices."""
    chosen = named_columns(source, header, len(header))
    for role in roles.names:
        if role in chosen:
            continue
        free = ([n for n in group if n not in chosen.values()] for group in roles.candidates(role, header))
        groups = list(filter(None, free))
        partners = {_stem(header[n]) for n in chosen.values() if n is not None}
        paired = [
            n for group in groups for n in group if role in roles.needed and _stem(header[n]) in partners
        ]
        options = list(dict.fromkeys(paired)) or next(iter(groups), [])
        if len(options) > 1 and role in roles.needed:
            raise ask(source, f"several columns could hold the {role}", role, header, options)
        if len(options) == 1:
            chosen[role] = options[0]
    return {role: column for role, column in chosen.items() if column is not None}


def _stem(name: str) -> str:
    """乙版手术代码 and 乙版手术名称 are a pair."""
    return _ROLE_WORDS.sub("", column_key(name))


def ask(source: Source, problem: str, role: str, titles: Sequence[str], options: Iterable[int]) -> InputError:
    """Make the refusal that lists the columns to choose from. `titles` is the header, or the first row."""
    options = list(options)[:40]
    listed = ", ".join(f"{n + 1} ({brief(titles[n])})" if n < len(titles) else str(n + 1) for n in options)
    path = name_of(source.path)
    return InputError(
        f"{path}: {problem}. Choose among the columns {listed}, by number or by header, "
        f"as in {path}{MARK}{role}={options[-1] + 1 if options else 1}."
    )
