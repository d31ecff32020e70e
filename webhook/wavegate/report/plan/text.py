"""The order of a sync as a tree, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavegate.model.ref import Ref
from wavegate.model.schedule import Phase, Step
from wavegate.report import words
from wavegate.report.outline import Item, Outline
from wavegate.report.result import Plans
from wavegate.report.terminal import Ink, Terminal

_WHEN = {
    Phase.SyncFail: "only if the sync fails",
    Phase.PreDelete: "before the application is deleted",
    Phase.PostDelete: "after the application is deleted",
}


class _Node(NamedTuple):
    text: str
    children: Sequence["_Node"] = ()


def render(plans: Plans, terminal: Terminal) -> str:
    blocks = ["\n".join(_application(outline, terminal)) for outline in plans.outlines]
    blocks.append("\n".join(terminal.remarks(plans.gaps, plans.notes)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _application(outline: Outline, terminal: Terminal) -> Iterator[str]:
    paint, stall = terminal.paint, outline.stall
    namesakes = Counter(map(str, outline.first_applies()))

    def name(ref: Ref) -> str:
        return f"{ref} in {ref.namespace}" if namesakes[str(ref)] > 1 and ref.namespace else str(ref)

    nodes = [
        _Node(_heading(step, stall, terminal), [_item(item, name(item.ref), terminal) for item in items])
        for step, items in outline.steps.items()
    ]
    if outline.never_applied:
        unused = [_Node(f"{paint(name(ref))}  {paint(why, Ink.FAINT)}") for ref, why in outline.never_applied]
        nodes.append(_Node(paint("Never applied", Ink.YELLOW), unused))

    objects = len(outline.first_applies()) + len(outline.never_applied)
    size = f"{words.counted(objects, 'object')}, {words.counted(len(outline.steps), 'step')}"
    yield f"{paint(outline.application, Ink.BOLD)}  {paint(size, Ink.FAINT)}"
    yield from _branches(nodes, "")
    if stall:
        yield paint(f"The sync would stall at {stall}.", Ink.RED)


def _heading(step: Step, stall: Step | None, terminal: Terminal) -> str:
    heading = terminal.paint(str(step), Ink.BOLD)
    if step == stall:
        return f"{heading}  {terminal.paint('stalls here', Ink.RED)}"
    remark = _WHEN.get(step.phase) or ("not reached" if stall and step > stall else "")
    return f"{heading}  {terminal.paint(remark, Ink.FAINT)}" if remark else heading


def _item(item: Item, name: str, terminal: Terminal) -> _Node:
    paint = terminal.paint
    parts = [paint(name)]
    if item.hook:
        parts.append(paint("hook", Ink.CYAN))
    if item.moved_for:
        parts.append(paint(f"moved ahead of {item.moved_for} from {item.moved_from}", Ink.CYAN))
    if item.stall and item.stall.certain:
        parts.append(paint(item.stall.reason, Ink.RED))
    elif item.stall:
        parts.append(paint(f"may stall: {item.stall.reason}", Ink.YELLOW))
    needs = [_Node(paint(str(need), Ink.YELLOW if need.fault else Ink.FAINT)) for need in item.needs]
    return _Node("  ".join(parts), needs)


def _branches(nodes: Sequence[_Node], indent: str) -> Iterator[str]:
    for number, node in enumerate(nodes, start=1):
        branch, below = ("└── ", "    ") if number == len(nodes) else ("├── ", "│   ")
        yield indent + branch + node.text
        yield from _branches(node.children, indent + below)
