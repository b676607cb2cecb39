"""Expressions: every function on every kind of subject, chains of them, and odd syntax."""

import random
from collections.abc import Iterator

TEXTS = {
    "word": "Hello",
    "file": "a brand new filename.txt",
    "blank": "  \t",
    "empty": "",
    "padded": "  x y  ",
    "csv": ',a,"b,c",,a,d\\,e,,',
    "accents": "Straße ÉΣ ǅ İ 😀 end",
    "markup": "<a href=\"x\">é & 'ü' €\u0001\u0085</a>",
    "escaped": "&lt;&amp;lt;&eacute;&euro;&#65;&#x1F600;&apos;&nope;&#;\\n\\u00e9\\101\\q\\/",
    "quoted": '"a ""b"", c"',
    "url": "a%20b+c%C3%A9%2f",
    "base64": "SGVsbG8gw6k=",
    "lines": "one\ntwo\r\n",
    "yes": " TRUE ",
    "no": "false",
    "nested": "${word:toUpper()}-$${x}",
}
NUMBERS = {
    "n0": "0",
    "n7": "7",
    "neg": "-42",
    "spaced": " +12 ",
    "zeros": "007",
    "dec": "3.75",
    "half": "-2.5",
    "exp": "1.5e10",
    "bare": "1e3",
    "dot": "5.",
    "small": ".0001",
    "hex": "0xFF",
    "hexdec": "0x1.8p1",
    "max": "9223372036854775807",
    "over": "9223372036854775808",
    "nan": "NaN",
    "inf": "-Infinity",
}
TIMES = {
    "millis": "1420058163264",
    "summer": "1720000000000",
    "day": "2024-03-10",
    "slashes": "2014/12/31 15:36:03.264",
    "printed": "Wed Dec 31 15:36:03 PST 2014",
    "iso": "2024-02-29T23:59:58.123456Z",
    "offset": "2024-02-29T10:15+05:30",
    "mail": "Tue, 3 Jun 2008 11:05:30 GMT",
}
JSONS = {"json": '{"a": {"b": [1, 2.50, "x"], "c": null}, "one": [[7]], "s": "é"}', "array": '[{"k": 1}, {"k": 2}]'}
ATTRIBUTES = TEXTS | NUMBERS | TIMES | JSONS | {"my attr": "spaced name", "pointer": "word", "a.b-c": "dotted"}

# What each kind of argument may be, with bars between the choices.
ARGUMENTS = {
    "t": "'a'|'e'|' '|''|'.'|','|'ll'|\"new\"|'É'|'😀'|7|true|null|${word}|${missing}|'${n7}x'|'Hello'|'hello'",
    "i": "0|1|2|3|5|10|16|-1|40|'2'|2.9|${n7}|${missing}|${word}",
    "n": "0|2|-3|7|2.5|0.0|1e3|'4'|'x'|${dec}|${max}|${missing}|${hex}|true",
    "b": "true|false|'true'|${yes}|${no}|${missing}|${word:isEmpty()}|1",
    "r": r"'.*'|'[a-e]+'|'\\s+'|'(l)(l)'|'^'|'(?i)h.*'|'\.'|'('|''|${word}|${missing}|'(\\w+) (\\w+)'",
    "s": r"'_'|''|'$1'|'[$0]'|'$2$1'|'\\$'|'$'|${word}|${missing}",
    "p": "'yyyy-MM-dd'|'yyyy/MM/dd HH:mm:ss.SSS'|\"EEE, d MMM yy h:mm a z\"|'HH:mm XXX'|'bad'|${missing}",
    "z": "'UTC'|'Asia/Tokyo'|'GMT+2'|'-03:30'|'Nowhere'|${missing}",
    "d": "'1 day'|'2 WEEKS'|'1 month'|'36 hours'|'1 year'|'5 nanoseconds'|'90 minute'|'-1 day'|'1 fortnight'|${word}",
    "j": "'$.a'|'$.a.b'|'$.a.b[0]'|'$.a.b[-1]'|'$.one'|'$.a.c'|'$.x'|'$.x.y'|'$..k'|'$[*]'|'$'|'$[?(@.k > 1)]'|'$.a b'",
    "c": "','|' '|'\"'|'\\\\'|'a'|'ab'|''",
    "h": "'MD2'|'MD5'|'sha'|'SHA-224'|'SHA-256'|'SHA-384'|'SHA-512'|'SHA-512/256'|'SHA3-256'|'CRC'",
    "u": "'6ba7b810-9dad-11d1-80b4-00c04fd430c8'|'1-2-3-4-5'|'x'|${missing}",
    "m": "'abs'|'sqrt'|'floor'|'ceil'|'round'|'rint'|'signum'|'toIntExact'|'negateExact'|'getExponent'|'ulp'|'nope'",
    "M": "'max'|'min'|'pow'|'floorMod'|'floorDiv'|'ceilDiv'|'addExact'|'scalb'|'IEEEremainder'|'copySign'",
    "P": "'H.*:greeting, .*txt:file'|'x'|''|'(:a,7:seven'|${missing}",
}
# Each function with the kinds of its arguments, by the subjects that suit it.
OF_TEXT = """toUpper toLower trim toString length isNull notNull isEmpty urlEncode urlDecode base64Encode base64Decode
    escapeJson escapeXml escapeCsv escapeHtml3 escapeHtml4 unescapeJson unescapeXml unescapeCsv unescapeHtml3
    unescapeHtml4 evaluateELString not count substringBefore:t substringBeforeLast:t substringAfter:t
    substringAfterLast:t replaceNull:t replaceEmpty:t prepend:t append:t startsWith:t endsWith:t contains:t indexOf:t
    lastIndexOf:t equals:t equalsIgnoreCase:t in:ttt unique:t compactDelimitedList:c trimDelimitedList:c join:t
    replace:tt substring:i substring:ii padLeft:i padLeft:it padRight:i padRight:it repeat:i find:r matches:r
    replaceAll:rs replaceFirst:rs replaceByPattern:P and:b or:b ifElse:tt hash:h UUID3:u UUID5:u getDelimitedField:i
    getDelimitedField:ic getDelimitedField:icccb"""
OF_NUMBER = """toNumber toDecimal plus:n minus:n multiply:n divide:n mod:n gt:n ge:n lt:n le:n equals:n toRadix:i
    toRadix:ii fromRadix:i math:m math:Mn"""
OF_TIME = """toDate toDate:p toDate:pz toInstant toInstant:pz format:p format:pz formatInstant:pz isValidDate:p
    isValidDate:pz isValidInstant plusDuration:d minusDuration:d plusInstantDuration:d minusInstantDuration:d toMicros
    toNanos toNumber"""
OF_JSON = "isJson jsonPath:j jsonPathDelete:j jsonPathSet:jt jsonPathSet:jn jsonPathAdd:jt jsonPathPut:jtt"
FAMILIES = [(OF_TEXT, TEXTS, 18), (OF_NUMBER, NUMBERS, 40), (OF_TIME, TIMES, 25), (OF_JSON, JSONS, 40)]
SEVERAL = r"""anyAttribute('word','n7') allAttributes('word','missing','n7') allAttributes('missing','yes')
    anyMatchingAttribute('n[0-9]') allMatchingAttributes('z.*','h.x') allMatchingAttributes('nothing')
    anyDelineatedValue(${csv},',') allDelineatedValues(${file},'\\s') allDelineatedValues(${missing},',')
    allDelineatedValues('1.2.3','.') allDelineatedValues('1|2','|') anyDelineatedValue('${n7},${neg}',',')"""

# One expression a line; a pilcrow is a line break.
SYNTAX = r"""
plain $ $$ # text
$${word}
$$${word}
$$$${word}
a $$ b $${word} c $$ {d} $$
$$ ${word} $$
x$$${word}
x$$$$${word:toUpper()}
${word} $${word}
$${word} ${word}
${word
${word:toUpper()
${word}}
{${word}}
{"a": "${word}", "b": {"c": ${n7}}}
$ {word}
$\{word}
\${word}
${}
${ }
${ word : toUpper( ) }
${word¶  # a comment¶  :toUpper() # another¶}
${word # no line break}
${word # it's¶}
${'my attr'}
${"my attr":length()}
${my attr}
${a.b-c}
${1a}
${'1a'}
${-5}
${-5a}
${.}
${a/b}
${a[0]}
${é}
${${pointer}}
${${pointer}:toUpper()}
${'${pointer}'}
${${missing}}
${${word:length()}:isNull()}
${count}
${'count'}
${ip}
${true}
${null}
${toUpper()}
${word:now()}
${word:toupper()}
${word:toUpper}
${word:toUpper():}
${word.toUpper()}
${word:toUpper(1)}
${word:append()}
${word:append('a',)}
${word:append('a' 'b')}
${word:append(x)}
${word:append(toUpper())}
${word:append('}')}
${word:append('{')}
${word:append("it's")}
${word:append('it\'s')}
${word:append("\"")}
${word:append('\\')}
${word:append('\\\\')}
${word:append('a\\b\'c')}
${word:append('\n\r\t\d')}
${word:append('\\n\\r\\t\\d')}
${word:append('\\\n')}
${word:append('a¶b')}
${word:append('${word}')}
${word:append('$${word}')}
${word:append('$$${word}')}
${word:append('a$$$${word} $$')}
${word:append('${word')}
${word:append('${word:append(\'!\')}')}
${word:append("${word:append('\\\\')}")}
${word:append('${bad:}')}
${word:append(1.50)}
${word:append(1.)}
${word:append(-.5e-7)}
${word:append(+1)}
${word:append(99999999999999999999)}
${word:append(0x10)}
${word:append(#{p})}
${#{p}:isNull()}
${literal(1):plus(1)}
${literal(1.0E7)}
${literal(4.9e-324)}
${literal(2e23)}
${literal(0.001):multiply(0.1)}
${literal(true):and('${yes}')}
${literal(${missing})}
${literal(null):isNull()}
${literal('${missing:toNumber()}')}
${literal()}
${literal(${allAttributes('word','n7'):count()}):gt(1)}
${literal(${allAttributes('word','n7'):count():gt(1)})}
${literal(${allAttributes('word','n7'):join('-')}):toUpper()}
${allAttributes('word','n7'):count():toNumber()}
${allAttributes('word','n7'):join('-'):count()}
${allAttributes('word','n7'):join(${missing})}
${allAttributes('word')}
${allAttributes():count()}
${allAttributes(''):count()}
${allAttributes(${pointer}):join(',')}
${allAttributes('${pointer}'):count()}
${allDelineatedValues('a'):count()}
${allDelineatedValues('a,b',',','c'):count()}
${anyMatchingAttribute('('):isNull()}
${now():toNumber():gt(1700000000000)}
${now():format('yyyy'):length()}
${now():toDecimal():gt(0)}
${now():not()}
${UUID():length()}
${random():ge(0)}
${nextInt():ge(0)}
${math('random'):lt(1)}
${math('abs')}
${thread():isEmpty()}
${hostname('true')}
${word:repeat(2,2)}
${word:repeat(3,2)}
${getUri('https','me:p w','example.org',8443,'/a b/é%20','q=a b&r=%41[]','f#g')}
${getUri('http',null,'::1',-1,null,null,null)}
${getUri('http','','example.org','80','','','')}
${getUri('http',null,'a_b',80,'/',null,null)}
${getUri('http',null,'example.org',80,'path',null,null)}
${getUri('file',null,null,-1,'/tmp/x',null,null)}
${getUri('http',null,'example.org','x','/',null,null)}
${getUri('http')}
"""


def call(choose: random.Random, signature: str) -> str:
    name, _, kinds = signature.partition(":")
    return f":{name}({', '.join(choose.choice(ARGUMENTS[kind].split('|')) for kind in kinds)})"


def expressions() -> Iterator[str]:
    choose = random.Random(1)
    yield from (line.replace("¶", "\n") for line in SYNTAX.strip().splitlines())
    everything = [signature for functions, _, _ in FAMILIES for signature in functions.split()]
    for functions, subjects, count in FAMILIES:
        for signature in functions.split():
            names = [*subjects, "missing", "word"]
            for name in (names * count)[: max(count, len(names))]:
                yield f"${{{name}{call(choose, signature)}}}"
        for _ in range(250):
            signatures = [*choose.choices(functions.split(), k=choose.randint(1, 2)), choose.choice(everything)]
            yield f"${{{choose.choice(list(subjects))}{''.join(call(choose, each) for each in signatures)}}}"
    for subject in SEVERAL.split():
        for ending in ["isNull", "notNull", "contains:t", "gt:n", "join:c", "count", "or:b", "toUpper"] * 2:
            middle = choose.choice(["", "", "", ":toLower()", ":length()", ":isEmpty()", ":count()"])
            yield f"${{{subject}{middle}{call(choose, ending)}}}"


def questions() -> list[dict[str, object]]:
    return [{"expression": text} for text in expressions()]
