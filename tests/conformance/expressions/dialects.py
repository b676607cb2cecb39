"""Java's regular expressions, date patterns, doubles, JSON and character sets, mostly asked through expressions."""

# These lists are easier to read without quotes and commas.
# ruff: noqa: SIM905
import random
from collections.abc import Iterator

Question = dict[str, object]

ATOMS = r"""a b A é É 1 - \. . . \d \D \w \W \s \S \h \v \R \b \B ^ $ \A \z \Z \n \r \t \x41 \u00e9 \0101 \cJ \Q.*\E
    \< \y ] } { [ab] [^a] [a-c1] []a] [\w-.] [a-] [\d&&[^1]] [a[1-2]] [^\s\S] [.$^] [~~&] [b-a] \p{Alpha} \p{Lower} \pL
    \P{L} \p{Lu} \p{IsLatin} \p{Punct} \p{javaLowerCase} \p{InGreek} \p{Nope} (a) (a|b) (\w+) (?:ab) (?<n>\d) (a)\1
    (?=a) (?!a) (?<=a) (?<!\d) (?<=a|bc) (?>a+) (?i:a) | ( )""".split()
QUANTIFIERS = [""] * 10 + "* + ? *? +? ?? *+ ++ {2} {1,2} {2,} {,2}".split()
FLAGS = [""] * 6 + "(?i) (?iu) (?m) (?s) (?U) (?md) (?x)".split()
SUBJECTS = ["", "ab aab A1 a.b-c]", "é É aα_12\t.*{}<", "a\nb\r\nab\n", "1a\u2028b\ra\r\n", "aa", "a\nb"]
ANCHORED = r"(^.*$) ($) (^) (a$|b) (a)$|^b (\s*)$ (a$)\n (a$)+ ^*(a)$? (^\s*)+ \n(^$) (a)\Z".split()
REAL_PATTERNS = r"""(?s)(^.*$) ^(.*)$ (?m)^\s+|\s+$ (?m)^$ (?m)$ (\w)\1 \b\w (?<!^)(?=[A-Z]) [^\x00-\x7F] \s*,\s*
    [\uD800-\uDFFF] [^\u0000-\uFFFF] \uD83D\uDE00 (?i)STRASSE|é (?x)a\ b#c ,(?=(?:[^"]*"[^"]*")*[^"]*$) \Ga (a*)* (a|ab)(c|bcd)?
    (?<a>.)\k<a> a{1}{2} \p{IsAlphabetic}+ \p{Sc} [\p{L}&&[^a]] (?<=\d{1,3})a .*+a \X""".split()

LETTERS = """G GGGG u uu y yy yyy yyyy yyyyy Y YY YYYY Q QQ QQQ QQQQ M MM MMM MMMM MMMMM LLL d dd ddd D DD DDD g E EEEE
    EEEEE e ee eee c cc w ww W F a aa H HH k kk K h hh m mm s ss S SSS SSSSSS SSSSSSSSS n A N VV V z zzzz O OOOO Z ZZZZ
    ZZZZZ X XX XXX XXXXX x xxx ppd 'at''s' '' ' [HH] [ ] # T""".split()
INSTANTS = ["1969-12-31T23:59:59.999Z", "2024-12-29T12:00:00.000123456Z", "2021-07-04T00:05:09Z"]
ZONES = ["UTC", "America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "+05:45", "GMT-3", "Z", "GMT"]
# A pattern, then texts to read with it.
PARSED = """
yyyy-MM-dd|2024-02-29|2023-02-29|2024-04-31|2024-13-01|2024-1-5|24-01-05|2024-01-32| 2024-01-05|2024-01-05x|0000-01-01
yyyyMMdd|20240229|2024229|240229|2024022
yyyyMMddHHmmssSSS|20240229235958123|2024022923595812
yyMMddHHmm|2402291230|9912312359
dd/MM/yy|05/01/99|5/1/2024|05/01/7
MM/dd/yyyy hh:mm a|01/05/2024 12:30 AM|01/05/2024 12:30 pm|01/05/2024 00:30 PM|01/05/2024 13:30 PM
yyyy-MM-dd hh:mm:ss|2024-01-05 03:04:05|2024-01-05 15:04:05|2024-01-05 12:04:05
yyyy-MM-dd HH:mm:ss|2024-03-10 02:30:00|2024-11-03 01:30:00|2024-01-05 24:00:00|2024-01-05 24:00:01|2024-01-05 23:59:60
yyyy-MM-dd HH:mm:ss.SSS|2024-01-05 03:04:05.6|2024-01-05 03:04:05.678901|2024-01-05 03:04:05.|2024-01-05 03:04:05.678
yyyy-MM-dd'T'HH:mm:ssXXX|2024-01-05T03:04:05Z|2024-01-05t03:04:05z|2024-01-05T03:04:05+05:30|2024-01-05T03:04:05+0530
yyyy-MM-dd'T'HH:mm:ssZ|2024-01-05T03:04:05-0800|2024-01-05T03:04:05Z|2024-01-05T03:04:05+01:00|2024-01-05T03:04:05+01
yyyy-MM-dd'T'HH:mm:ssX|2024-01-05T03:04:05-08|2024-01-05T03:04:05+0530|2024-01-05T03:04:05+05:30|2024-01-05T03:04:05+19
yyyy-MM-dd HH:mm z|2024-07-05 03:04 PST|2024-07-05 03:04 UTC|2024-07-05 03:04 GMT+02:00|2024-07-05 03:04 Europe/Oslo
yyyy-MM-dd HH:mm z|2024-01-05 03:04 CET|2024-01-05 03:04 CST|2024-01-05 03:04 JST|2024-07-05 03:04 BST|2024-01-05 03:04 Z
yyyy-MM-dd HH:mm z|2024-11-03 01:30 EST|2024-11-03 01:30 EDT|2024-01-05 03:04 IST|2024-01-05 03:04 AEST|2024-01-05 03:04 X
yyyy-MM-dd HH:mm VV|2024-01-05 03:04 Asia/Tokyo|2024-01-05 03:04 +01:00|2024-01-05 03:04 asia/tokyo
yyyy-MM-dd HH:mm O|2024-01-05 03:04 GMT+8|2024-01-05 03:04 GMT|2024-01-05 03:04 GMT-3:30
EEE, d MMM yyyy HH|Fri, 5 Jan 2024 01|Sat, 5 Jan 2024 01|friday, 5 JANUARY 2024 01|Fri, 5 1 2024 01|Fri, 5 Sept 2024 01
dd/MMM/yyyy:HH:mm:ss Z|10/Oct/2000:13:55:36 -0700|10/J/2000:13:55:36 +0000
YYYY-MM-dd|2024-12-30
YYYY-ww-e HH|2025-01-1 00|2024-52-7 00
yyyy-DDD HH|2024-366 00|2023-366 00|2023-5 00
yyyy-MM|2024-02
MMM d|Feb 28|Feb 29
HH:mm|23:59|7:5|25:00
mm:ss.SSS|10:20.300
yyyy-MM-dd a|2024-01-05 PM
yyyy-MM-dd[ HH[:mm]]|2024-01-05|2024-01-05 03|2024-01-05 03:04|2024-01-05 03:
yyyy-MM-dd kk:mm|2024-01-05 24:30
MMM ppd yyyy HH|Jan  5 2024 01|Jan 15 2024 01
"""
INSTANT_TEXTS = """2024-01-05T03:04:05Z|2024-01-05t03:04:05.1z|2024-01-05T03:04Z|2024-01-05T03:04:05|2024-02-30T00:00:00Z
    |2024-01-05T03:04:05+01|2024-01-05T03:04:05+0100|2024-01-05T24:00:00Z|2024-01-05|5 jan 2024 03:04 +0100
    |Sat, 5 Jan 2024 03:04:05 GMT|Fri, 05 Jan 2024 03:04:05 EST|12|-12"""
JSON_TEXTS = r"""[-0,-0.0,1E2,1e-7,123456789.125,1e999,12345678901234567890] ["\u001f\u007f\/\b\ud83d\ude00\ud83d"]
    {"a":1,"b":2,"a":3} {"\u0061":[{},[]]} [1,] [01] [1.] [.5] [+1] [-] [1e] [tru] [truex] ["\x"] ["\u12"] {"a"} {a:1} [1]] [1}
    [1][2] 12 12x true, "a"b null [/**/]""".split()
CHARSETS = """ISO-8859-1 US-ASCII ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 ISO-8859-9
    ISO-8859-13 ISO-8859-15 ISO-8859-16 windows-1250 windows-1251 Cp1252 windows-1253 windows-1254 windows-1255
    windows-1256 windows-1257 windows-1258 x-windows-874 KOI8-R IBM866 x-MacRoman IBM437 IBM850 IBM037 IBM01140 IBM500
    IBM1047""".split()
UNICODE = "UTF-8 UTF-16 UTF-16BE UTF-16LE x-UTF-16LE-BOM UTF-32 UTF-32BE UTF-32LE".split()
ASIAN = "Shift_JIS windows-31j EUC-JP ISO-2022-JP EUC-KR x-windows-949 GBK GB2312 GB18030 Big5".split()


def ask(expression: str, **attributes: str) -> Question:
    return {"expression": expression, "with": attributes}


def regexes(choose: random.Random) -> Iterator[Question]:
    made = [
        choose.choice(FLAGS) + "".join(choose.choice(ATOMS) + choose.choice(QUANTIFIERS) for _ in range(length))
        for length in [1, 2, 3] * 250
    ]
    both = "${s:replaceAll(${r}, '<$0>')} ${s:matches(${r})}"
    yield from (ask(both, r=pattern, s=choose.choice(SUBJECTS)) for pattern in made + ATOMS)
    yield from (ask(both, r=pattern, s=s) for pattern in REAL_PATTERNS for s in [*SUBJECTS[:5], 'aB,"c,€😀", 12a'])
    for pattern in (flags + anchored for flags in ["", "(?m)", "(?d)", "(?s)"] for anchored in ANCHORED):
        for s in ["", "a\n", "b\na\r\n", "a\r", "a\n\n", "a\x85"]:
            yield ask("${s:replaceAll(${r}, '<$1>')} ${s:matches(${r})} ${s:find(${r})}", r=pattern, s=s)
    for replacement in ["$2$1", "$12", "$3", "${n}", "${x}", "${n", "\\$1\\\\", "\\", "$a", "$01"]:
        yield ask("${s:replaceAll('(?<n>a)(b)?', ${t})}", s="ab a", t=replacement)


def dates() -> Iterator[Question]:
    for index, letters in enumerate(LETTERS):
        zones = ZONES if letters[0] in "VzOZXx" else [ZONES[index % len(ZONES)]]
        yield from (ask("${t:formatInstant(${p}, ${z})}", t=t, p=letters, z=z) for t in INSTANTS for z in zones)
    for pattern, *texts in (line.split("|") for line in PARSED.strip().splitlines()):
        for text in texts:
            yield ask("${t:toDate(${p}):toNumber()}", t=text, p=pattern)
            yield ask("${t:toInstant(${p}, 'Europe/Paris')}", t=text, p=pattern)
            yield ask("${t:isValidDate(${p})} ${t:isValidDate(${p}, 'America/New_York')}", t=text, p=pattern)
    for text in INSTANT_TEXTS.split("|"):
        yield ask("${t:isValidInstant()}", t=text)
        yield ask("${t:plusInstantDuration('0 days')}", t=text)
    for (
        zone
    ) in "utc UT EST PST CET EST5EDT US/Pacific Etc/GMT+5 +1 +0130 +19 UTC+01:00 GMT+0 GMT0 europe/paris".split():
        yield ask("${literal(0):format('VV HH:mm', ${z})}", z=zone)


def charsets() -> Iterator[Question]:
    for name in CHARSETS:
        yield {"charset": name, "decode": bytes(range(256)).hex()}
        yield {"charset": name, "encode": "aZ[\né€ЖαŞ😀\ufffd"}
        yield {"charset": name, "encode": "aZ[\n"}
    for name in UNICODE:
        for text in ["", "aé😀"]:
            yield {"charset": name, "encode": text}
        for data in [
            "",
            "61",
            "efbbbf61c3",
            "feff0061",
            "fffe6100",
            "0000feff00000061",
            "fffe000061000000",
            "d83dde00",
        ]:
            yield {"charset": name, "decode": data}
    for name in ASIAN:
        yield {"charset": name, "encode": "a日本中文😀z"}
        yield {"charset": name, "decode": "61b0a1b0a27a"}
    yield {"charset": "nope", "encode": ""}


def questions() -> list[Question]:
    choose = random.Random(2)
    doubles = [repr(choose.uniform(-10, 10) * 10.0 ** choose.randint(-12, 24)) for _ in range(60)]
    return [
        *regexes(choose),
        *dates(),
        *(ask("${n:toDecimal()} ${n:toNumber()}", n=number) for number in doubles),
        *(ask(text, j=document) for document in JSON_TEXTS for text in ["${j:isJson()}", "${j:jsonPath('$')}"]),
        *charsets(),
    ]
