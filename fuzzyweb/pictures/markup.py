"""Build SVG and HTML as a tree, so that a user's text can only ever be text."""

from xml.etree.ElementTree import Element, tostring


def element(tag: str, *children: Element | str, **attributes: str | float) -> Element:
    """An attribute's underscores become hyphens, and one at its end is dropped: `class_`."""
    named = {
        name.rstrip("_").replace("_", "-"): printable(v) if isinstance(v, str) else f"{v:.4g}"
        for name, v in attributes.items()
    }
    node = Element(tag, named)
    for child in children:
        if not isinstance(child, str):
            node.append(child)
        elif len(node):
            node[-1].tail = (node[-1].tail or "") + printable(child)
        else:
            node.text = (node.text or "") + printable(child)
    return node


def markup(*nodes: Element) -> str:
    return "".join(tostring(node, "unicode", short_empty_elements=False) for node in nodes)


def printable(text: str) -> str:
    """XML cannot hold control characters at all."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
