"""JSONPaths: written ones for the syntax, and generated ones that combine steps and filters."""

# These lists are easier to read without quotes and commas.
# ruff: noqa: SIM905
import json
import random

SHOP = {
    "name": "north",
    "limit": 10,
    "a b": {"it's": 1, "x.y": 2},
    "none": None,
    "numbers": [3, -1, 2.5, "4", None],
    "grid": [[1, 2], [3], []],
    "items": [
        {"name": "pen", "price": 8.95, "count": 10, "tags": ["a", "b"], "open": True, "size": {"w": 1}},
        {"name": "Ink", "price": 12, "count": "10", "tags": [], "note": None},
        {"name": "", "price": -3, "tags": ["b", 1], "open": False, "items": [{"name": "cap", "price": 1}]},
        7,
    ],
}
DOCUMENTS = {"shop": json.dumps(SHOP), "list": '[{"name": "a", "price": 1}, [{"name": "b"}, 2], "text"]'}

STEPS = """.items .items .name .price .tags .grid .numbers .none .missing .size ['name'] ['name','price'] [0] [1] [-1]
    [9] [0,2] [1:] [:2] [-2:] [:-1] [1:3] [-1:2] [*] .* ..name ..price ..items ..* ..[0] ..tags""".split()
FUNCTIONS = """length() size() sum() min() max() avg() stddev() keys() first() last() index(1) index(-2) concat()
    concat("-",$.name) append(1,"x") sum(1,$.limit) nope()""".split()
LEFT = (
    "@.price @.count @.name @.tags @.open @.note @.size @.missing @ @.tags[0] @.tags.length() @['name'] $.limit".split()
)
COMPARISONS = """== 10|== '10'|== 12.0|=== 10|!== 10|!= 'pen'|== "Ink"|== true|== null|!= null|< 9|<= 12|> $.limit|>= -3
    |> 'a'|=~ /p.*/|=~ /i.K/i|=~ /1?0?/|in ['pen', 12, true]|nin [10, 'a']|in $.numbers|in 'pen'|contains 'b'|contains 'e'
    |size 2|size 3|empty true|empty false|subsetof ['a','b']|anyof ['b']|noneof [1]|== ['a','b']|== {'w':1}|all ['a']"""
WRITTEN = r"""$|@|name|items[0].name|$.|$..|$...name|$name| $.name|$.name |$.a b|$['a b']['it\'s']|$["a b"]["x.y"]
    |$.['name']|$[ 'name' , 'limit' ]|$['name'|$['name',]|$[name]|$[]|$.items[ 0 , 1 ].name|$.items[0:3:2].name|$.items[:]
    |$.items[1 : 2]|$.items[0]name|$.items[0]x|$.items[|$.items[*|$.items[ * ].price|$.items.[0].name|$.na*|$.*.*|$['\u006eame']
    |$.items[99999999999]|$.items[(@.length-1)]|$.items.length|$.items.length().x|$.items.first().name|$.items.index(0).name
    |$..price.sum()|$..items.length()|$..tags.length()|$.sum($..price)|$.max($.numbers)|$.length($.items)|$.concat($.name,'x')
    |$.items[?(@.open)].name|$.items[?(!@.open)].name|$.items[?(!(@.price > 0))].name|$.items[?(@.price>0&&@.price<10)].name
    |$.items[?(@.open && @.note)]|$.items[?( @.note )].name|$.items[?($.limit)].name|$.items[?(@.tags[*])].name|$.items[?]
    |$.items[?(@.price = 12)]|$.items[?(@.price == )]|$.items[?(1 == 1)].price|$.items[?(true)]|$.items[?@.open]|$.items[?()]
    |$.items[?(@.name == pen)]|$.items[?(@.name == 'a)b]')]|$.items[?('b' in @.tags)].name|$.items[?(@.name IN [pen])].price
    |$.items[?(@.items[?(@.price == 1)] empty false)].price|$[?(@.limit == 10)].name|$.name[?(@.x)]|$..[?(@.price > 5)].name
    |$..[?(@.name)].name|$..[1].name|$..*.name|$..['name','price']|$.items[?(@.price > 1e1)].name|$.items[?(/p.n/ =~ @.name)].price
    |$.items[?(@.name =~ /(/)]|$.items[?(@.price == $..price.min())].price|$.items[?(@.price > 0)][0]|$.grid[*][0]|$.grid[0][1]"""


def questions() -> list[dict[str, object]]:
    choose = random.Random(3)
    tests = [f"{left} {comparison.strip()}" for left in LEFT for comparison in COMPARISONS.split("|")]
    paths = [path.removesuffix("\n    ") for path in WRITTEN.split("|")]
    paths += [f"$.items[?({test})].price" for test in tests]
    for _ in range(80):
        first, second, third = choose.choices(tests + LEFT * 10, k=3)
        condition = choose.choice([f"{first} || {second} && {third}", f"!({first}) && ({second} || {third})"])
        paths.append(f"${choose.choice(['.items', '..', '..items', '.items[0]'])}[?({condition})].name")
    paths += [
        f"${start}.{call}" for start in [".numbers", ".items[*].tags", ".name", "", "..price"] for call in FUNCTIONS
    ]
    asked: list[dict[str, object]] = [{"path": path, "document": "shop"} for path in paths]
    for length in [1, 2, 2, 3] * 120:
        document, start = choose.choice([("shop", "$"), ("shop", "$.items"), ("list", "$")])
        asked.append({"path": start + "".join(choose.choices(STEPS, k=length)), "document": document})
    return asked
