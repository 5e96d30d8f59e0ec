"""One C99 file that needs only the standard library."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from fuzzyweb.exports.names import identifiers, input_key, output_keys, output_labels, series_notes
from fuzzyweb.exports.outline import limits
from fuzzyweb.exports.procedure import Procedure
from fuzzyweb.exports.spellings import spellings
from fuzzyweb.exports.symbols import FUNCTIONS, Symbol
from fuzzyweb.rules import defuzzifiers
from fuzzyweb.rules.checks import LARGEST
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
/* A rule book from fuzzyweb. It is C99: link with -lm.
 *
 * Fill an array of FUZZYWEB_INPUTS numbers and call fuzzyweb_predict. Pass NAN for a blank
 * number, and the result of fuzzyweb_code for a text input.
 */

#include <math.h>
#include <string.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || \\
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Fast math cannot tell a blank from a number. Add -fno-fast-math after -Ofast, or use -O3."
#endif
"""

_NUMBER = f"""\
/* NAN and infinity are blank. */
static int fuzzyweb_is_blank(double x)
{{
    return !(fabs(x) <= {LARGEST});
}}

/* A blank takes its fill. Infinity sets `*flag`, as does a watched value far outside its range. */
static double fuzzyweb_number(
    double x, double low, double high, double fill, int watched, int *flag)
{{
    const double filled = fuzzyweb_is_blank(x) ? fill : x;
    *flag |= fabs(x) > {LARGEST};
    *flag |= watched && fmax(filled - high, low - filled) > {FAR_OUTSIDE} * (high - low);
    return filled;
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

_PICK = """\
static double {name}(const double *places, const double *heights, int points)
{{
"""
_PICKS: dict[type[defuzzifiers.Sampled], str] = {
    defuzzifiers.Centroid: """\
    double moment = 0.0, area = 0.0;
    for (int point = 0; point < points; point++) {{
        moment += places[point] * heights[point];
        area += heights[point];
    }}
    return area > 0.0 ? moment / area : NAN;
""",
    defuzzifiers.Bisector: """\
    double area = 0.0, passed = heights[0];
    int point;
    for (point = 0; point < points; point++)
        area += heights[point];
    for (point = 0; point < points - 1 && passed < area / 2; point++)
        passed += heights[point + 1];
    return area > 0.0 ? places[point] : NAN;
""",
    defuzzifiers.MeanOfMaximum: """\
    double top = 0.0, sum = 0.0, count = 0.0;
    for (int point = 0; point < points; point++)
        top = fmax(top, heights[point]);
    for (int point = 0; point < points; point++)
        if (heights[point] == top) {{
            sum += places[point];
            count++;
        }}
    return top > 0.0 ? sum / count : NAN;
""",
    defuzzifiers.FirstOfMaximum: """\
    double top = 0.0, best = NAN, best_rank = 0.0;
    for (int point = 0; point < points; point++) {{
        const double x = places[point], height = heights[point], rank = {rank};
        if (height > top || (top > 0.0 && height == top && rank < best_rank)) {{
            top = height;
            best = x;
            best_rank = rank;
        }}
    }}
    return best;
""",
}

_LIKELIEST = """\
    int best = 0;
    for (int output = 1; output < FUZZYWEB_OUTPUTS; output++)
        if (outputs[output] > outputs[best])
            best = output;
    return best;"""


class _C(Procedure):
    functions = FUNCTIONS | {
        "absolute": "fabs({0})",
        "minimum": "fmin({0}, {1})",
        "maximum": "fmax({0}, {1})",
        "clip": "fmin(fmax({0}, {1}), {2})",
    }
    choice = "({0} ? {1} : {2})"
    declaration = "const double {0} = {1};"
    loop = (
        "for (int point = 0; point < {points}; point++) {{",
        "    heights[point] = {height};",
        "    places[point] = at;",
        "}",
    )
    call = "{name}(places, heights, {points})"
    picks: ClassVar = {kind: _PICK + body + "}}\n" for kind, body in _PICKS.items()}

    def __init__(self, book: FuzzySystem) -> None:
        super().__init__(book)
        inputs = identifiers(book.input_names, "input", _SYSTEM_INPUTS)
        outputs = identifiers(output_labels(book, book.result_names), "output", _SYSTEM_OUTPUTS)
        self.inputs = {n: f"IN_{w.upper()}" for n, w in zip(book.input_names, inputs, strict=True)}
        self.outputs = [f"OUT_{word.upper()}" for word in outputs]

    def number(self, value: float) -> str:
        return "NAN" if math.isnan(value) else super().number(value)

    def comment(self, text: str) -> str:
        return _comment(text)

    def value(self, variable: NumberInput | CategoryInput) -> Symbol:
        return self.symbol(f"x[{self.inputs[variable.name]}]")

    def filled(self, variable: NumberInput) -> Symbol:
        given = self.symbol(f"inputs[{self.inputs[variable.name]}]")
        return self.where(self._blank_test(variable), variable.fill, given)

    def is_blank(self, variable: NumberInput) -> Symbol:
        return self.truth(self._blank_test(variable))

    def _blank_test(self, variable: NumberInput) -> str:
        given = f"inputs[{self.inputs[variable.name]}]"
        coded = (f"{given} == {self.number(code)}" for code in variable.missing_codes)
        return " || ".join([f"fuzzyweb_is_blank({given})", *coded])

    def is_among(self, variable: CategoryInput, categories: Sequence[str]) -> Symbol:
        tests = (f"{self.value(variable)} == {variable.codes[name]}" for name in categories)
        return self.truth(" || ".join(tests))


def c_text(book: FuzzySystem) -> str:
    c = _C(book)
    has_numbers = any(isinstance(variable, NumberInput) for variable in book.inputs)
    has_categories = any(isinstance(variable, CategoryInput) for variable in book.inputs)
    predict = _predict_function(c)
    sections = [
        _OPENING,
        "".join(f"{_comment(line)}\n" for line in series_notes(book)),
        _enum(c.inputs.values(), (input_key(book, v) for v in book.inputs), "FUZZYWEB_INPUTS"),
        _enum(c.outputs, output_keys(book, book.result_names), "FUZZYWEB_OUTPUTS"),
        _NUMBER if has_numbers else "",
        f"{_spellings(c)}\n{_CODE}" if has_categories else "",
        *c.helpers.values(),
        predict,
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
    book, lines = c.book, ["double x[FUZZYWEB_INPUTS];", "int uncovered = 0;"]
    if points := max((len(output.grid) for output in book.outputs if output.is_fuzzy), default=0):
        lines.append(f"double places[{points}], heights[{points}];")
    if c.keeps_previous:
        lines += [
            "/* Kept from call to call, so call from one thread. */",
            f"static double previous[] = {{{', '.join(map(c.number, c.first_previous()))}}};",
        ]
    lines += ["", "memcpy(x, inputs, sizeof x);"]
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            x = c.value(variable)
            for code in variable.missing_codes:
                lines += [f"if ({x} == {c.number(code)})", f"    {x} = NAN;"]
            numbers = ", ".join(map(c.number, (variable.low, variable.high, variable.fill)))
            flag = f"{book.is_watched(variable.name):d}, &uncovered"
            filled = c.symbol(f"fuzzyweb_number({x}, {numbers}, {flag})")
            lines.append(f"{x} = {filled.clip(*limits(variable))};")
        elif variable.name in book.needed_inputs:
            lines.append(f"uncovered |= !({c.value(variable)} >= 0);")
    _, predictions, holes = c.outcome()
    lines += [*c.lines, ""]
    lines += [f"outputs[{n}] = {value};" for n, value in zip(c.outputs, predictions, strict=True)]
    lines += ["memcpy(previous, outputs, sizeof previous);"] * c.keeps_previous
    lines.append(f"return {' || '.join(['uncovered', *holes])};")
    return (
        "/* Fills `outputs`. Returns 1 if no rule covers the row, a number is far outside its\n"
        " * range, or a category is unseen. */\n"
        "int fuzzyweb_predict(const double inputs[FUZZYWEB_INPUTS], "
        f"double outputs[FUZZYWEB_OUTPUTS])\n{{\n{c.body(lines)}}}\n"
    )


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
