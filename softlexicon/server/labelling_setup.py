"""What a Label Studio project's XML says: which texts it shows, and where each of our labels goes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from datasets_scripts.errors import InputError


class Choice(NamedTuple):
    """A `<Label>` of the project."""

    control: str  # the name of its `<Labels>`
    value: str  # as results hold it
    names: list[str]  # the model's labels that it stands for


class Target(NamedTuple):
    """A `<Text>` of the project."""

    name: str
    field: str  # of a task's data
    choices: dict[str, Choice]  # by the model's label


def read_targets(setup: str, labels: Sequence[str], kind_of: Callable[[str], str]) -> list[Target]:
    """`kind_of` tells what a label stands for, such as a disease. No message quotes the setup."""
    root = _parse(setup)
    texts = [text for text in root.iter("Text") if _choices(root, text)]
    if not texts:
        raise InputError('The labelling setup needs a <Text name="…"> and <Labels toName="…"> for it.')
    if any(text.get("valueType", "").lower() == "url" for text in texts):
        raise InputError('This server fetches no URL. Import the texts themselves, without valueType="url".')
    targets = [
        Target(text.attrib["name"], text.get("value", "").removeprefix("$"), matched)
        for text in texts
        if (matched := _match(labels, _choices(root, text), kind_of))
    ]
    if not targets:
        raise InputError(
            f"No <Label> of the project is one of the model's: {', '.join(labels)}. "
            f'Use those as values, or write <Label value="yours" predicted_values="{labels[0]}"/>.'
        )
    return targets


def _parse(setup: str) -> ElementTree.Element:
    if "<!ENTITY" in setup:
        raise InputError("The labelling setup declares XML entities. Write them out.")
    try:
        return ElementTree.fromstring(setup.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"The labelling setup is not XML, at line {error.position[0]}.") from None
    except UnicodeError:
        raise InputError("The labelling setup holds half of a surrogate pair. Remove it.") from None


def _choices(root: ElementTree.Element, text: ElementTree.Element) -> list[Choice]:
    choices = []
    for control in root.iter("Labels"):
        if text.get("name") in _listed(control.get("toName")):
            for label in control.iter("Label"):
                value, alias = label.get("value", ""), label.get("alias", "")
                names = _listed(label.get("predicted_values")) or [value, alias]
                choices.append(Choice(control.get("name", ""), alias or value, names))
    return choices


def _listed(attribute: str | None) -> list[str]:
    return [name.strip() for name in attribute.replace("，", ",").split(",")] if attribute else []


def _match(labels: Sequence[str], choices: list[Choice], kind_of: Callable[[str], str]) -> dict[str, Choice]:
    """A label goes to the choice that names it, or else to the only other one of its kind."""
    unclaimed = [choice for choice in choices if not set(choice.names) & set(labels)]
    matched = {}
    for label in labels:
        named = [choice for choice in choices if label in choice.names]
        kind = kind_of(label)
        akin = [choice for choice in unclaimed if kind and kind in map(kind_of, choice.names)]
        if named or len(akin) == 1:
            matched[label] = (named or akin)[0]
    return matched
