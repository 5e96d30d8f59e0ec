"""One C99 file that needs only the standard library."""

import re
from collections.abc import Iterable

from fuzzyweb.exports.names import identifiers, input_key, output_keys, output_labels
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import FAR_OUTSIDE, UNSEEN, CategoryInput, NumberInput

_OPENING = """\
/* A rule book learned by fuzzyweb. It is C99: link with -lm, and do not use -ffast-math.
 *
 * Fill an array of FUZZYWEB_INPUTS numbers and call fuzzyweb_predict. Pass NAN for a blank
 * number, and the result of fuzzyweb_code for a text input.
 */

#include <math.h>
#include <string.h>
"""

_TERM = """\
/* exp(-((x - centre) / width)^2). It stays at 1 on the side of the centre that `flat` signs. */
static double fuzzyweb_term(double x, double centre, double width, int flat)
{
    const double distance = (x - centre) / width;
    return distance * flat > 0 ? 1.0 : exp(-distance * distance);
}
"""

_NUMBER = f"""\
/* A blank takes its fill, and all are clamped. A value far outside the range sets `*far`. */
static double fuzzyweb_number(double x, double low, double high, double fill, int *far)
{{
    const double filled = isnan(x) ? fill : x;
    const double clamped = fmin(fmax(filled, low), high);
    *far |= fabs(filled - clamped) > {FAR_OUTSIDE} * (high - low);
    return clamped;
}}
"""

_AVERAGE = """\
    for (int rule = 0; rule < FUZZYWEB_RULES; rule++)
        total += votes[rule];
    for (int output = 0; output < FUZZYWEB_OUTPUTS; output++) {
        outputs[output] = 0.0;
        for (int rule = 0; rule < FUZZYWEB_RULES; rule++)
            outputs[output] += votes[rule] / total * fuzzyweb_values[rule][output];
    }
    return far || votes[FUZZYWEB_RULES - 1] / total > 0.5;
}
"""

_LIKELIEST = """\
/* The place in fuzzyweb_classes of the likeliest class. */
int fuzzyweb_likeliest(const double outputs[FUZZYWEB_OUTPUTS])
{
    int best = 0;
    for (int output = 1; output < FUZZYWEB_OUTPUTS; output++)
        if (outputs[output] > outputs[best])
            best = output;
    return best;
}
"""

_FLAT_SIDE = {"bell": 0, "flat_below": -1, "flat_above": 1}


def c_text(book: FuzzySystem) -> str:
    inputs = [f"IN_{word.upper()}" for word in identifiers(book.input_names, "input")]
    outputs = [f"OUT_{word.upper()}" for word in identifiers(output_labels(book), "output")]
    places = dict(zip(book.input_names, inputs, strict=True))
    values = (f"    {{{', '.join(map(_number, rule.values))}}},\n" for rule in book.all_rules)
    parts = [
        _OPENING,
        _enum(inputs, map(input_key, book.inputs), "FUZZYWEB_INPUTS"),
        _enum(outputs, output_keys(book), "FUZZYWEB_OUTPUTS"),
        f"enum {{ FUZZYWEB_RULES = {len(book.all_rules)} }}; /* OTHERWISE is the last */\n",
        "static const double fuzzyweb_values[FUZZYWEB_RULES][FUZZYWEB_OUTPUTS] = {\n"
        f"{''.join(values)}}};\n",
    ]
    if any(isinstance(variable, NumberInput) for variable in book.inputs):
        parts.append(_NUMBER)
    if any(isinstance(variable, NumberInput) for variable in book.used_inputs):
        parts.append(_TERM)
    if any(isinstance(variable, CategoryInput) for variable in book.inputs):
        parts.append(_code_function(book, places))
    parts.append(_predict_function(book, places))
    if book.class_target:
        classes = "".join(f"    {_string(name)},\n" for name in book.output_names)
        parts += [f"const char *const fuzzyweb_classes[FUZZYWEB_OUTPUTS] = {{\n{classes}}};\n"]
        parts += [_LIKELIEST]
    return "\n".join(parts)


def _enum(names: list[str], keys: Iterable[str], count: str) -> str:
    lines = (f"    {name}, {_comment(key)}\n" for name, key in zip(names, keys, strict=True))
    return f"enum {{\n{''.join(lines)}    {count}\n}};\n"


def _code_function(book: FuzzySystem, places: dict[str, str]) -> str:
    lines = [
        '/* The code of a text value, spelled exactly, in UTF-8. NULL and "" are blank. */',
        "double fuzzyweb_code(int input, const char *text)",
        "{",
        "    if (!text)",
        '        text = "";',
    ]
    for variable in book.inputs:
        if isinstance(variable, CategoryInput):
            for code, category in enumerate(variable.categories):
                matches = f"input == {places[variable.name]} && !strcmp(text, {_string(category)})"
                lines += [f"    if ({matches})", f"        return {code};"]
    return "\n".join([*lines, f"    return {UNSEEN};", "}", ""])


def _predict_function(book: FuzzySystem, places: dict[str, str]) -> str:
    lines = [
        "/* Fills `outputs`. Returns 1 if no rule covers the inputs, and else 0. */",
        "int fuzzyweb_predict(const double inputs[FUZZYWEB_INPUTS], "
        "double outputs[FUZZYWEB_OUTPUTS])",
        "{",
        "    double x[FUZZYWEB_INPUTS], votes[FUZZYWEB_RULES], total = 0.0;",
        "    int far = 0;",
        "",
        "    memcpy(x, inputs, sizeof x);",
    ]
    for variable in book.inputs:
        if isinstance(variable, NumberInput):
            x = f"x[{places[variable.name]}]"
            for code in variable.missing_codes:
                lines += [f"    if ({x} == {_number(code)})", f"        {x} = NAN;"]
            limits = ", ".join(map(_number, (variable.low, variable.high, variable.fill)))
            lines.append(f"    {x} = fuzzyweb_number({x}, {limits}, &far);")
    for place, rule in enumerate(book.all_rules):
        vote = _vote(rule, book, places)
        lines += ["", f"    {_comment(str(rule))}", f"    votes[{place}] = {vote};"]
    return "\n".join([*lines, "", _AVERAGE])


def _vote(rule: Rule, book: FuzzySystem, places: dict[str, str]) -> str:
    factors = [_factor(condition, book, places[condition.input]) for condition in rule.conditions]
    return "\n        * ".join([_number(rule.weight), *factors])


def _factor(condition: Condition, book: FuzzySystem, place: str) -> str:
    variable = book.input(condition.input)
    if isinstance(variable, CategoryInput):
        code = variable.categories.index(condition.term)
        return f"(x[{place}] {'!=' if condition.negated else '=='} {code})"
    term = variable.term(condition.term)
    shape = f"{_number(term.centre)}, {_number(term.width)}, {_FLAT_SIDE[term.shape]}"
    membership = f"fuzzyweb_term(x[{place}], {shape})"
    return f"(1.0 - {membership})" if condition.negated else membership


def _number(value: float) -> str:
    return repr(float(value))


def _string(text: str) -> str:
    """Octal escapes for every byte that could end the string or form a trigraph."""
    data = text.encode(errors="surrogatepass")
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def _comment(line: str) -> str:
    """A space goes inside each pair of characters that opens or ends a comment, or a trigraph."""
    return f"/* {re.sub(r'([*](?=/)|/(?=[*])|[?](?=[?]))', _spaced, line)} */"


def _spaced(match: re.Match[str]) -> str:
    return f"{match[0]} "
