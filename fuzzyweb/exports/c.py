"""One C99 file that needs only the standard library."""

import re
from collections.abc import Iterable, Sequence

from fuzzyweb.exports.names import identifiers, input_key, output_keys, output_labels
from fuzzyweb.exports.outline import Program, averages, held_targets, parts, rule_name
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, UNSEEN, CategoryInput, NumberInput

# The system headers of Linux, macOS, the BSDs and Windows define these after IN_ or OUT_.
_SYSTEM_INPUTS = [
    *re.findall(
        r"\w+",
        """access all_events attrib close close_nowrite close_write create delete delete_self
        dont_follow excl_unlink ignored isdir mask_add mask_create modify move move_self moved_from
        moved_to oneshot onlydir open q_overflow unmount cloexec nonblock
        addr badclass experimental linklocal linklocalnetnum local_group loopback loopbacknet
        multicast private zeronet any_local shared_address_space""",
    ),
    *(
        f"class{letter}{ending}"
        for letter in "abcde"
        for ending in ("", "_host", "_max", "_net", "_nshift")
    ),
]
_SYSTEM_OUTPUTS = [
    f"{kind}_precis"
    for kind in re.findall(
        r"\w+",
        "character default device outline ps_only raster screen_outline string stroke tt tt_only",
    )
]

_OPENING = """\
/* A rule book learned by fuzzyweb. It is C99: link with -lm, and do not use -ffast-math.
 *
 * Fill an array of FUZZYWEB_INPUTS numbers and call fuzzyweb_predict. Pass NAN for a blank
 * number, and the result of fuzzyweb_code for a text input.
 */

#include <math.h>
#include <string.h>
"""

_CLAMP = """\
static double fuzzyweb_clamp(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}
"""

_NUMBER = f"""\
/* A blank takes its fill, and all are clamped. A value far outside the range sets `*outside`. */
static double fuzzyweb_number(double x, double low, double high, double fill, int *outside)
{{
    const double filled = isnan(x) ? fill : x;
    const double clamped = fuzzyweb_clamp(filled, low, high);
    *outside |= fabs(filled - clamped) > {FAR_OUTSIDE} * (high - low);
    return clamped;
}}
"""

_CODE = f"""\
static int fuzzyweb_spells(const char *text, size_t length, const char *spelling, int any_case)
{{
    for (size_t at = 0; at < length; at++) {{
        const int lower = any_case && text[at] >= 'A' && text[at] <= 'Z';
        if ((lower ? text[at] - 'A' + 'a' : text[at]) != spelling[at])
            return 0;
    }}
    return !spelling[length];
}}

/* The code of a text value in UTF-8: {UNSEEN} if training never met it. NULL and "" are blank. */
double fuzzyweb_code(int input, const char *text)
{{
    const char *const spaces = " \\t\\r\\n";
    const char *const start = text ? text + strspn(text, spaces) : "";
    size_t length = strlen(start);
    while (length && strchr(spaces, start[length - 1]))
        length--;
    for (size_t n = 0; n < sizeof fuzzyweb_spellings / sizeof *fuzzyweb_spellings; n++) {{
        const struct fuzzyweb_spelling *const known = fuzzyweb_spellings + n;
        if (known->input == input && fuzzyweb_spells(start, length, known->text, known->any_case))
            return known->code;
    }}
    return {UNSEEN};
}}
"""

_SHARES = """\
    double total = 0.0;
    for (int rule = 0; rule < FUZZYWEB_RULES; rule++)
        total += votes[rule];
    for (int rule = 0; rule < FUZZYWEB_RULES; rule++)
        votes[rule] /= total;
    uncovered |= votes[FUZZYWEB_RULES - 1] > 0.5;
"""

_LINKS = {
    "identity": "",
    "log": """
    for (int output = 0; output < FUZZYWEB_OUTPUTS; output++)
        outputs[output] = exp(outputs[output]);
""",
    "softmax": """
    double best = outputs[0], odds = 0.0;
    for (int output = 1; output < FUZZYWEB_OUTPUTS; output++)
        best = fmax(best, outputs[output]);
    for (int output = 0; output < FUZZYWEB_OUTPUTS; output++) {
        outputs[output] = exp(outputs[output] - best);
        odds += outputs[output];
    }
    for (int output = 0; output < FUZZYWEB_OUTPUTS; output++)
        outputs[output] /= odds;
""",
}

_LIKELIEST = """\
    int best = 0;
    for (int output = 1; output < FUZZYWEB_OUTPUTS; output++)
        if (outputs[output] > outputs[best])
            best = output;
    return best;"""


class _C(Program):
    def __init__(self, book: FuzzySystem) -> None:
        super().__init__(book)
        inputs = identifiers(book.input_names, "input", _SYSTEM_INPUTS)
        outputs = identifiers(output_labels(book), "output", _SYSTEM_OUTPUTS)
        self.inputs = {n: f"IN_{w.upper()}" for n, w in zip(book.input_names, inputs, strict=True)}
        self.outputs = [f"OUT_{word.upper()}" for word in outputs]

    def clamp(self, x: str, low: str, high: str) -> str:
        return f"fuzzyweb_clamp({x}, {low}, {high})"

    def value(self, variable: NumberInput | CategoryInput) -> str:
        return f"x[{self.inputs[variable.name]}]"

    def is_blank(self, variable: NumberInput) -> str:
        given = f"inputs[{self.inputs[variable.name]}]"
        coded = (f"{given} == {self.number(code)}" for code in variable.missing_codes)
        return f"({' || '.join([f'isnan({given})', *coded])} ? 1.0 : 0.0)"

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> str:
        tests = (f"{self.value(variable)} == {variable.codes[name]}" for name in categories)
        return f"({' || '.join(tests)} ? 1.0 : 0.0)"


def c_text(book: FuzzySystem) -> str:
    c = _C(book)
    has_numbers = any(isinstance(variable, NumberInput) for variable in book.inputs)
    has_categories = any(isinstance(variable, CategoryInput) for variable in book.inputs)
    sections = [
        _OPENING,
        _enum(c.inputs.values(), (input_key(book, v) for v in book.inputs), "FUZZYWEB_INPUTS"),
        _enum(c.outputs, output_keys(book), "FUZZYWEB_OUTPUTS"),
        f"enum {{ FUZZYWEB_RULES = {len(book.all_rules)} }};\n",
        _CLAMP if has_numbers or held_targets(book) else "",
        _NUMBER if has_numbers else "",
        f"{_spellings(c)}\n{_CODE}" if has_categories else "",
        _predict_function(c),
        _class_names(c) if book.class_target else "",
    ]
    return "\n".join(filter(None, sections))


def _enum(names: Iterable[str], keys: Iterable[str], count: str) -> str:
    lines = (f"    {name}, {_comment(key)}\n" for name, key in zip(names, keys, strict=True))
    return f"enum {{\n{''.join(lines)}    {count}\n}};\n"


def _spellings(c: _C) -> str:
    lines = [
        "static const struct fuzzyweb_spelling {",
        "    int input, code, any_case;",
        "    const char *text;",
        "} fuzzyweb_spellings[] = {",
    ]
    for variable in c.book.inputs:
        if isinstance(variable, CategoryInput):
            for any_case, codes in enumerate(spellings(c.book, variable)):
                lines += [
                    f"    {{{c.inputs[variable.name]}, {code}, {any_case}, {_string(text)}}},"
                    for text, code in codes.items()
                ]
    return "\n".join([*lines, "};\n"])


def _predict_function(c: _C) -> str:
    book = c.book
    lines = [
        "/* Fills `outputs`. Returns 1 if no rule covers the row or a number is far outside. */",
        "int fuzzyweb_predict(const double inputs[FUZZYWEB_INPUTS], "
        "double outputs[FUZZYWEB_OUTPUTS])",
        "{",
        "    double x[FUZZYWEB_INPUTS], votes[FUZZYWEB_RULES];",
        "    int uncovered = 0;",
        "",
        "    memcpy(x, inputs, sizeof x);",
    ]
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            x = c.value(variable)
            for code in variable.missing_codes:
                lines += [f"    if ({x} == {c.number(code)})", f"        {x} = NAN;"]
            limits = ", ".join(map(c.number, (variable.low, variable.high, variable.fill)))
            lines.append(f"    {x} = fuzzyweb_number({x}, {limits}, &uncovered);")
    for place, rule in enumerate(book.all_rules):
        vote = "\n        * ".join(c.factors(rule, c.membership))
        label = f"{rule_name(book, rule)}: " if rule.conditions else ""
        lines += ["", f"    {_comment(f'{label}{rule}')}", f"    votes[{place}] = {vote};"]
    lines += ["", _SHARES] if averages(book) else [""]
    lines += [f"    outputs[{output}] = 0.0;" for output in c.outputs]
    lines += [
        f"    outputs[{c.outputs[part.output]}] += votes[{part.place}] * {c.amount(part)};"
        for part in parts(book)
    ]
    lines.append(_LINKS[book.link])
    for name, target in zip(c.outputs, held_targets(book), strict=False):
        held = c.clamp(f"outputs[{name}]", c.number(target.low), c.number(target.high))
        lines.append(f"    outputs[{name}] = {held};")
    return "\n".join([*lines, "    return uncovered;", "}", ""])


def _class_names(c: _C) -> str:
    choice, body = "the likeliest class", _LIKELIEST
    if threshold := c.book.threshold:
        subject, other = c.outputs[threshold.subject], c.outputs[1 - threshold.subject]
        choice = "the class that the book's threshold chooses"
        reached = f"outputs[{subject}] >= {c.number(threshold.probability)}"
        body = f"    return {reached} ? {subject} : {other};"
    lines = [
        "const char *const fuzzyweb_classes[FUZZYWEB_OUTPUTS] = {",
        *(f"    {_string(name)}," for name in c.book.output_names),
        "};",
        "",
        f"/* The place in fuzzyweb_classes of {choice}. */",
        "int fuzzyweb_likeliest(const double outputs[FUZZYWEB_OUTPUTS])",
    ]
    return "\n".join([*lines, "{", body, "}", ""])


def _string(text: str) -> str:
    """Octal escapes for every byte that could end the string or form a trigraph."""
    data = text.encode(errors="surrogatepass")
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def _comment(line: str) -> str:
    """A space goes inside each pair of characters that opens or ends a comment, or a trigraph."""
    spaced = re.sub(r"[*](?=/)|/(?=[*])|[?](?=[?])", r"\g<0> ", line)
    return f"/* {spaced} */"
