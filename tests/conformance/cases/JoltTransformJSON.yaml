- name: shift 1
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "order.id", "kind": "order.kind"}'}
  inputs: &order
    - {content: '{"id": 7, "kind": "web", "paid": true, "note": null, "tag-a-1": "x", "tag-b-2": "y", "customer": {"name": "Ann", "city": "Oslo", "phones": ["1", "2"]}, "items": [{"sku": "pen", "n": 2, "price": 1.5}, {"sku": "ink", "n": 1, "price": 4, "gift": true}, {"sku": "pen", "n": 0, "price": null}], "a.b": 1, "@type": "T"}'}
- name: shift 2
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"kind": "k", "id": "i"}'}
  inputs: *order
- name: shift 3
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"kind": "k", "*": "rest.&", "id": "i"}'}
  inputs: *order
- name: shift 4
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "&"}'}
  inputs: *order
- name: shift 5
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"missing": "x"}'}
  inputs: *order
- name: shift 6
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": ""}'}
  inputs: *order
- name: shift 7
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@": "wrapped"}'}
  inputs: *order
- name: shift 8
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": ["a", "b.c", "d[]"]}'}
  inputs: *order
- name: shift 9
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id|kind|paid": "all"}'}
  inputs: *order
- name: shift 10
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": null, "*": null, "kind": "&"}'}
  inputs: *order
- name: shift 11
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"note": "n", "id": "n", "kind": "n"}'}
  inputs: *order
- name: shift 12
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": "p"}, "id": "p"}'}
  inputs: *order
- name: shift 13
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a", "kind": "a.b"}'}
  inputs: *order
- name: shift 14
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a.b", "kind": "a[0]"}'}
  inputs: *order
- name: shift 15
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a[2]", "kind": "a[0]", "paid": "a[]"}'}
  inputs: *order
- name: shift 16
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "[]", "kind": "[]"}'}
  inputs: *order
- name: shift 17
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "[1].x[1][0]"}'}
  inputs: *order
- name: shift 18
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-*": "tags.&(0,1)"}'}
  inputs: *order
- name: shift 19
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-*-*": "&(0,1).&(0,2)"}'}
  inputs: *order
- name: shift 20
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*-*-*": "&(0,3)_&(0,2)_&(0,1)"}'}
  inputs: *order
- name: shift 21
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-*": "one", "tag-*-*": "two", "*-a-*": "three", "*": null}'}
  inputs: *order
- name: shift 22
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"t*": "short", "tag-a*": "long"}'}
  inputs: *order
- name: shift 23
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-*": "&(0,2)"}'}
  inputs: *order
- name: shift 24
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "&(0,1)"}'}
  inputs: *order
- name: shift 25
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"*": "&1_&0"}}'}
  inputs: *order
- name: shift 26
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"*": {"$": "keys[]"}}}'}
  inputs: *order
- name: shift 27
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"name": {"$1": "parent", "$(2,0)": "top", "$0": "own"}}}'}
  inputs: *order
- name: shift 28
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"name": "&2.&3"}}'}
  inputs: *order
- name: shift 29
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"name": "&4"}}'}
  inputs: *order
- name: shift 30
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"*": {"$": "pairs[#2].key", "@": "pairs[#2].value"}}}'}
  inputs: *order
- name: shift 31
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": {"0": "first", "1": "second", "5": "none"}}}'}
  inputs: *order
- name: shift 32
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"sku": "lines[&1].name", "n": "lines[&1].count"}}}'}
  inputs: *order
- name: shift 33
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"n": "@(1,sku)"}}}'}
  inputs: *order
- name: shift 34
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"@n": "by.@sku"}}}'}
  inputs: *order
- name: shift 35
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"@(2,id)": "lines[&1].order", "@(2,customer.name)": "lines[&1].who"}}}'}
  inputs: *order
- name: shift 36
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"@(2,customer.phones[&])": "p[]"}}}'}
  inputs: *order
- name: shift 37
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"sku": "at[@(1,n)]"}}}'}
  inputs: *order
- name: shift 38
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"sku": "at[@(1,sku)]", "n": "by.@(1,price)"}}}'}
  inputs: *order
- name: shift 39
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"sku": {"pen": {"@2": "pens[]"}, "*": {"@(2,n)": "others[]"}}}}}'}
  inputs: *order
- name: shift 40
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"gift": {"true": {"#yes": "gifts[#4]"}}}}}'}
  inputs: *order
- name: shift 41
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"price": {"1.5": {"#cheap": "p[&3]"}, "4": {"$": "p[&3]"}}}}}'}
  inputs: *order
- name: shift 42
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"@sku": {"pen": {"@(2,n)": "n[]", "$1": "k[]"}}}}}'}
  inputs: *order
- name: shift 43
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"@(0,gift)": "g.&1.@(1,gift)"}}}'}
  inputs: *order
- name: shift 44
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"kind": {"web": "w", "*": "other"}}'}
  inputs: *order
- name: shift 45
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"#fixed": "a", "#(with.dot)": "b"}'}
  inputs: *order
- name: shift 46
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"#x": {"id": "&1"}}'}
  inputs: *order
- name: shift 47
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a\\.b": "c\\.d", "\\@type": "\\@t"}'}
  inputs: *order
- name: shift 48
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a.b": "\\$x.\\*.\\&.\\#"}'}
  inputs: *order
- name: shift 49
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"&": "same", "name": "n"}, "items": "x[#]"}'}
  inputs: *order
- name: shift 50
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": ["a", "b"], "id": "a.id"}'}
  inputs: *order
- name: shift 51
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@(0,customer.city)": "c", "@customer.name": "n"}'}
  inputs: *order
- name: shift 52
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a..b.", "kind": " "}'}
  inputs: *order
- name: shift 53
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": "@(1,note).x", "id": "@(1,customer)"}'}
  inputs: *order
- name: shift 54
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{}'}
  inputs: *order
- name: shift 55
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": {}}'}
  inputs: *order
- name: shift 56
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": 5}'}
  inputs: *order
- name: shift 57
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "*"}'}
  inputs: *order
- name: shift 58
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "$"}'}
  inputs: *order
- name: shift 59
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a.@"}'}
  inputs: *order
- name: shift 60
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a[x]"}'}
  inputs: *order
- name: shift 61
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "#a"}'}
  inputs: *order
- name: shift 62
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id|id": "a"}'}
  inputs: *order
- name: shift 63
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"&*": "a"}'}
  inputs: *order
- name: shift 64
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a@b": "a"}'}
  inputs: *order
- name: shift 65
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@": {"id": "a"}}'}
  inputs: *order
- name: shift 66
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"$": {"id": "a"}}'}
  inputs: *order
- name: shift 67
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@(1,a": "x"}'}
  inputs: *order
- name: shift 68
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@(1x,a)": "x"}'}
  inputs: *order
- name: shift 69
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "&(1"}'}
  inputs: *order
- name: shift 70
  properties: {Jolt Transform: 'Shift', Jolt Specification: '[{"id": "a"}]'}
  inputs: *order
- name: shift 71
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "a",}'}
  inputs: *order
- name: shift of an array 1
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"v": "@(1,k)"}}'}
  inputs: &rows
    - {content: '[{"k": "a", "v": 1}, {"k": "b", "v": [2, 3]}, null, {"k": "a", "v": {"x": 4}}]'}
- name: shift of an array 2
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"k": "[&1].key"}}'}
  inputs: *rows
- name: shift of an array 3
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "[]"}'}
  inputs: *rows
- name: shift of an array 4
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"1": {"v": {"*": "n&"}}, "0": "first"}'}
  inputs: *rows
- name: shift of an array 5
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"v": {"*": {"@": "v[#3][#2]"}}}}'}
  inputs: *rows
- name: shift of an array 6
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"@(0,v.x)": "x", "@(1,[0].k)": "k[]"}}'}
  inputs: *rows
- name: default 1
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"id": 0, "note": "none", "new": [1, {"a": 2}]}'}
  inputs: *order
- name: default 2
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"customer": {"city": "?", "zip": {"code": null}}}'}
  inputs: *order
- name: default 3
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"items[]": {"*": {"gift": false}}}'}
  inputs: *order
- name: default 4
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"items[]": {"*": {"price": 0}, "4": {"sku": "extra"}}}'}
  inputs: *order
- name: default 5
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"items": {"*": {"gift": false}}}'}
  inputs: *order
- name: default 6
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"items[]": {"0|2|9": {"seen": true}}}'}
  inputs: *order
- name: default 7
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"note|absent": "a", "*": "b"}'}
  inputs: *order
- name: default 8
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"note|id|kind": "three", "note|id": "two"}'}
  inputs: *order
- name: default 9
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"*": {"x": 1}}'}
  inputs: *order
- name: default 10
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"list[]": {"2": "c", "0": "a"}}'}
  inputs: *order
- name: default 11
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"id": {"x": 1}, "empty": {}}'}
  inputs: *order
- name: default 12
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"tag-*": 1}'}
  inputs: *order
- name: default 13
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"items[]": {"sku": 1}}'}
  inputs: *order
- name: default of an array 1
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"*": {"w": 0}}'}
  inputs: *rows
- name: default of an array 2
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"5": 1, "2": 2}'}
  inputs: *rows
- name: default of an array 3
  properties: {Jolt Transform: 'Default', Jolt Specification: '{"k": 1}'}
  inputs: *rows
- name: remove 1
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"id": "", "customer": {"phones": ""}, "absent": ""}'}
  inputs: *order
- name: remove 2
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"tag-*": "", "items|customer": ""}'}
  inputs: *order
- name: remove 3
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"*-a-*": "", "items": {"*": {"n|price": ""}}}'}
  inputs: *order
- name: remove 4
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"*a*-*": "", "items": {"0": "", "2": "", "7": ""}}'}
  inputs: *order
- name: remove 5
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"items": {"*": ""}, "*": {"name": " "}}'}
  inputs: *order
- name: remove 6
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"items": {"1": {"*": ""}, "x*": ""}, "a.b": "", "@type": ""}'}
  inputs: *order
- name: remove 7
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"*": ""}'}
  inputs: *order
- name: remove 8
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{}'}
  inputs: *order
- name: remove 9
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"id": "x"}'}
  inputs: *order
- name: remove 10
  properties: {Jolt Transform: 'Remove', Jolt Specification: '{"id": null}'}
  inputs: *order
- name: cardinality 1
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"items": "ONE", "id": "ONE"}'}
  inputs: *order
- name: cardinality 2
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"id": "MANY", "note": "MANY", "items": "MANY", "absent": "MANY"}'}
  inputs: *order
- name: cardinality 3
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"*": "MANY"}'}
  inputs: *order
- name: cardinality 4
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"tag-*": "MANY", "customer": {"phones": "ONE"}}'}
  inputs: *order
- name: cardinality 5
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"items": {"*": {"sku": "MANY", "n": "MANY"}}}'}
  inputs: *order
- name: cardinality 6
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"items": {"@": "ONE", "sku": "MANY"}}'}
  inputs: *order
- name: cardinality 7
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"customer": {"@": "MANY", "*": {"phones": "ONE"}}}'}
  inputs: *order
- name: cardinality 8
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"customer": {"@": "ONE", "name": "MANY"}}'}
  inputs: *order
- name: cardinality 9
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"items": {"*": "MANY"}}'}
  inputs: *order
- name: cardinality 10
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"@": "MANY"}'}
  inputs: *order
- name: cardinality 11
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"id": "many"}'}
  inputs: *order
- name: cardinality 12
  properties: {Jolt Transform: 'Cardinality', Jolt Specification: '{"id": {}}'}
  inputs: *order
- name: overwrite 1
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"id": 0, "note": "n", "new": {"deep": true}}'}
  inputs: *order
- name: overwrite 2
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"+id": 0, "~note": 1, "_kind": 2, "_other": 3, "~paid": 4}'}
  inputs: *order
- name: overwrite 3
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"id?": 0, "note?": 1, "absent?": {"a": 2}}'}
  inputs: *order
- name: overwrite 4
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"*": {"price": 0, "gift": false, "order": "@(3,id)"}}}'}
  inputs: *order
- name: overwrite 5
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"[0]": {"n": 9}, "[4]": {"n": 9}, "[6]?": 1}}'}
  inputs: *order
- name: overwrite 6
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"customer": {"phones": {"[3]": "four", "*": "any"}}}'}
  inputs: *order
- name: overwrite 7
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"tag-*": "=toUpper", "note": {"[1]": []}, "copy": "@(1,customer.phones[1])"}'}
  inputs: *order
- name: overwrite 8
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"id": ["@(1,absent)", "=toInteger(@(1,kind))", "^x", "last"], "note": [null, 1], "o": {}}'}
  inputs: *order
- name: default 14
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"id": 0, "note": "n", "new": {"deep": true}}'}
  inputs: *order
- name: default 15
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"+id": 0, "~note": 1, "_kind": 2, "_other": 3, "~paid": 4}'}
  inputs: *order
- name: default 16
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"id?": 0, "note?": 1, "absent?": {"a": 2}}'}
  inputs: *order
- name: default 17
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"items": {"*": {"price": 0, "gift": false, "order": "@(3,id)"}}}'}
  inputs: *order
- name: default 18
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"items": {"[0]": {"n": 9}, "[4]": {"n": 9}, "[6]?": 1}}'}
  inputs: *order
- name: default 19
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"customer": {"phones": {"[3]": "four", "*": "any"}}}'}
  inputs: *order
- name: default 20
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"tag-*": "=toUpper", "note": {"[1]": []}, "copy": "@(1,customer.phones[1])"}'}
  inputs: *order
- name: default 21
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"id": ["@(1,absent)", "=toInteger(@(1,kind))", "^x", "last"], "note": [null, 1], "o": {}}'}
  inputs: *order
- name: define 1
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"id": 0, "note": "n", "new": {"deep": true}}'}
  inputs: *order
- name: define 2
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"+id": 0, "~note": 1, "_kind": 2, "_other": 3, "~paid": 4}'}
  inputs: *order
- name: define 3
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"id?": 0, "note?": 1, "absent?": {"a": 2}}'}
  inputs: *order
- name: define 4
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"items": {"*": {"price": 0, "gift": false, "order": "@(3,id)"}}}'}
  inputs: *order
- name: define 5
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"items": {"[0]": {"n": 9}, "[4]": {"n": 9}, "[6]?": 1}}'}
  inputs: *order
- name: define 6
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"customer": {"phones": {"[3]": "four", "*": "any"}}}'}
  inputs: *order
- name: define 7
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"tag-*": "=toUpper", "note": {"[1]": []}, "copy": "@(1,customer.phones[1])"}'}
  inputs: *order
- name: define 8
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"id": ["@(1,absent)", "=toInteger(@(1,kind))", "^x", "last"], "note": [null, 1], "o": {}}'}
  inputs: *order
- name: modify 1
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"0": {"n": 9}}}'}
  inputs: *order
- name: modify 2
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"id": {"*": 1}}'}
  inputs: *order
- name: modify 3
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"tag-*-*": "@(1,tag-a-&(0,2))"}'}
  inputs: *order
- name: modify 4
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"a\\.b": "@(9,id)", "\\@type": "@0", "x": "@(1,a\\.b)"}'}
  inputs: *order
- name: modify 5
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"copy": "@(1,customer)", "customer": {"name": "Bo"}}'}
  inputs: *order
- name: modify 6
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"me": "@(1)"}'}
  inputs: *order
- name: modify 7
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"x": "=unknown(@(1,id))", "y": "=unknown"}'}
  inputs: *order
- name: modify 8
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"id": 1, "[0]": 2}'}
  inputs: *order
- name: modify 9
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"&": 1}'}
  inputs: *order
- name: modify 10
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"[]": 1}}'}
  inputs: *order
- name: modify 11
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"x": "@"}'}
  inputs: *order
- name: modify 12
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"x": "=concat("}'}
  inputs: *order
- name: modify an array 1
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"*": {"v": "=toList"}}'}
  inputs: *rows
- name: modify an array 2
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"[1]": {"v": {"*": "=toString"}}}'}
  inputs: *rows
- name: toLower
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toLower(@(2,s))", "1": "=toLower(@(2,i))", "2": "=toLower(@(2,l))", "3": "=toLower(@(2,d))", "4": "=toLower(@(2,big))", "5": "=toLower(@(2,t))", "6": "=toLower(@(2,b))", "7": "=toLower(@(2,z))", "8": "=toLower(@(2,absent))", "9": "=toLower(@(2,e))", "10": "=toLower(@(2,ns))", "11": "=toLower(@(2,is))", "12": "=toLower(@(2,ws))", "13": "=toLower(@(2,o))", "14": "=toLower()", "15": "=toLower(1,2.5)", "16": "=toLower(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: &values
    - {content: '{"s": " Añb ", "csv": "a,b,,c,,", "i": -7, "l": 5000000000, "d": 2.5, "big": 123456789012345678901234567890, "t": "12", "b": true, "z": null, "e": [], "ns": [3, 1.5, "4", null, "x"], "is": [3, 1, 2, 3], "ws": ["b", "", null, "A"], "o": {"p": null, "q": [null, {"r": null}], "u": 1}}'}
- name: toUpper
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toUpper(@(2,s))", "1": "=toUpper(@(2,i))", "2": "=toUpper(@(2,l))", "3": "=toUpper(@(2,d))", "4": "=toUpper(@(2,big))", "5": "=toUpper(@(2,t))", "6": "=toUpper(@(2,b))", "7": "=toUpper(@(2,z))", "8": "=toUpper(@(2,absent))", "9": "=toUpper(@(2,e))", "10": "=toUpper(@(2,ns))", "11": "=toUpper(@(2,is))", "12": "=toUpper(@(2,ws))", "13": "=toUpper(@(2,o))", "14": "=toUpper()", "15": "=toUpper(1,2.5)", "16": "=toUpper(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: trim
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=trim(@(2,s))", "1": "=trim(@(2,i))", "2": "=trim(@(2,l))", "3": "=trim(@(2,d))", "4": "=trim(@(2,big))", "5": "=trim(@(2,t))", "6": "=trim(@(2,b))", "7": "=trim(@(2,z))", "8": "=trim(@(2,absent))", "9": "=trim(@(2,e))", "10": "=trim(@(2,ns))", "11": "=trim(@(2,is))", "12": "=trim(@(2,ws))", "13": "=trim(@(2,o))", "14": "=trim()", "15": "=trim(1,2.5)", "16": "=trim(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toString
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toString(@(2,s))", "1": "=toString(@(2,i))", "2": "=toString(@(2,l))", "3": "=toString(@(2,d))", "4": "=toString(@(2,big))", "5": "=toString(@(2,t))", "6": "=toString(@(2,b))", "7": "=toString(@(2,z))", "8": "=toString(@(2,absent))", "9": "=toString(@(2,e))", "10": "=toString(@(2,ns))", "11": "=toString(@(2,is))", "12": "=toString(@(2,ws))", "13": "=toString(@(2,o))", "14": "=toString()", "15": "=toString(1,2.5)", "16": "=toString(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toBoolean
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toBoolean(@(2,s))", "1": "=toBoolean(@(2,i))", "2": "=toBoolean(@(2,l))", "3": "=toBoolean(@(2,d))", "4": "=toBoolean(@(2,big))", "5": "=toBoolean(@(2,t))", "6": "=toBoolean(@(2,b))", "7": "=toBoolean(@(2,z))", "8": "=toBoolean(@(2,absent))", "9": "=toBoolean(@(2,e))", "10": "=toBoolean(@(2,ns))", "11": "=toBoolean(@(2,is))", "12": "=toBoolean(@(2,ws))", "13": "=toBoolean(@(2,o))", "14": "=toBoolean()", "15": "=toBoolean(1,2.5)", "16": "=toBoolean(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toInteger
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toInteger(@(2,s))", "1": "=toInteger(@(2,i))", "2": "=toInteger(@(2,l))", "3": "=toInteger(@(2,d))", "4": "=toInteger(@(2,big))", "5": "=toInteger(@(2,t))", "6": "=toInteger(@(2,b))", "7": "=toInteger(@(2,z))", "8": "=toInteger(@(2,absent))", "9": "=toInteger(@(2,e))", "10": "=toInteger(@(2,ns))", "11": "=toInteger(@(2,is))", "12": "=toInteger(@(2,ws))", "13": "=toInteger(@(2,o))", "14": "=toInteger()", "15": "=toInteger(1,2.5)", "16": "=toInteger(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toLong
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toLong(@(2,s))", "1": "=toLong(@(2,i))", "2": "=toLong(@(2,l))", "3": "=toLong(@(2,d))", "4": "=toLong(@(2,big))", "5": "=toLong(@(2,t))", "6": "=toLong(@(2,b))", "7": "=toLong(@(2,z))", "8": "=toLong(@(2,absent))", "9": "=toLong(@(2,e))", "10": "=toLong(@(2,ns))", "11": "=toLong(@(2,is))", "12": "=toLong(@(2,ws))", "13": "=toLong(@(2,o))", "14": "=toLong()", "15": "=toLong(1,2.5)", "16": "=toLong(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toDouble
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toDouble(@(2,s))", "1": "=toDouble(@(2,i))", "2": "=toDouble(@(2,l))", "3": "=toDouble(@(2,d))", "4": "=toDouble(@(2,big))", "5": "=toDouble(@(2,t))", "6": "=toDouble(@(2,b))", "7": "=toDouble(@(2,z))", "8": "=toDouble(@(2,absent))", "9": "=toDouble(@(2,e))", "10": "=toDouble(@(2,ns))", "11": "=toDouble(@(2,is))", "12": "=toDouble(@(2,ws))", "13": "=toDouble(@(2,o))", "14": "=toDouble()", "15": "=toDouble(1,2.5)", "16": "=toDouble(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: abs
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=abs(@(2,s))", "1": "=abs(@(2,i))", "2": "=abs(@(2,l))", "3": "=abs(@(2,d))", "4": "=abs(@(2,big))", "5": "=abs(@(2,t))", "6": "=abs(@(2,b))", "7": "=abs(@(2,z))", "8": "=abs(@(2,absent))", "9": "=abs(@(2,e))", "10": "=abs(@(2,ns))", "11": "=abs(@(2,is))", "12": "=abs(@(2,ws))", "13": "=abs(@(2,o))", "14": "=abs()", "15": "=abs(1,2.5)", "16": "=abs(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: min
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=min(@(2,s))", "1": "=min(@(2,i))", "2": "=min(@(2,l))", "3": "=min(@(2,d))", "4": "=min(@(2,big))", "5": "=min(@(2,t))", "6": "=min(@(2,b))", "7": "=min(@(2,z))", "8": "=min(@(2,absent))", "9": "=min(@(2,e))", "10": "=min(@(2,ns))", "11": "=min(@(2,is))", "12": "=min(@(2,ws))", "13": "=min(@(2,o))", "14": "=min()", "15": "=min(1,2.5)", "16": "=min(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: max
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=max(@(2,s))", "1": "=max(@(2,i))", "2": "=max(@(2,l))", "3": "=max(@(2,d))", "4": "=max(@(2,big))", "5": "=max(@(2,t))", "6": "=max(@(2,b))", "7": "=max(@(2,z))", "8": "=max(@(2,absent))", "9": "=max(@(2,e))", "10": "=max(@(2,ns))", "11": "=max(@(2,is))", "12": "=max(@(2,ws))", "13": "=max(@(2,o))", "14": "=max()", "15": "=max(1,2.5)", "16": "=max(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: avg
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=avg(@(2,s))", "1": "=avg(@(2,i))", "2": "=avg(@(2,l))", "3": "=avg(@(2,d))", "4": "=avg(@(2,big))", "5": "=avg(@(2,t))", "6": "=avg(@(2,b))", "7": "=avg(@(2,z))", "8": "=avg(@(2,absent))", "9": "=avg(@(2,e))", "10": "=avg(@(2,ns))", "11": "=avg(@(2,is))", "12": "=avg(@(2,ws))", "13": "=avg(@(2,o))", "14": "=avg()", "15": "=avg(1,2.5)", "16": "=avg(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: intSum
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=intSum(@(2,s))", "1": "=intSum(@(2,i))", "2": "=intSum(@(2,l))", "3": "=intSum(@(2,d))", "4": "=intSum(@(2,big))", "5": "=intSum(@(2,t))", "6": "=intSum(@(2,b))", "7": "=intSum(@(2,z))", "8": "=intSum(@(2,absent))", "9": "=intSum(@(2,e))", "10": "=intSum(@(2,ns))", "11": "=intSum(@(2,is))", "12": "=intSum(@(2,ws))", "13": "=intSum(@(2,o))", "14": "=intSum()", "15": "=intSum(1,2.5)", "16": "=intSum(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: longSum
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=longSum(@(2,s))", "1": "=longSum(@(2,i))", "2": "=longSum(@(2,l))", "3": "=longSum(@(2,d))", "4": "=longSum(@(2,big))", "5": "=longSum(@(2,t))", "6": "=longSum(@(2,b))", "7": "=longSum(@(2,z))", "8": "=longSum(@(2,absent))", "9": "=longSum(@(2,e))", "10": "=longSum(@(2,ns))", "11": "=longSum(@(2,is))", "12": "=longSum(@(2,ws))", "13": "=longSum(@(2,o))", "14": "=longSum()", "15": "=longSum(1,2.5)", "16": "=longSum(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: doubleSum
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=doubleSum(@(2,s))", "1": "=doubleSum(@(2,i))", "2": "=doubleSum(@(2,l))", "3": "=doubleSum(@(2,d))", "4": "=doubleSum(@(2,big))", "5": "=doubleSum(@(2,t))", "6": "=doubleSum(@(2,b))", "7": "=doubleSum(@(2,z))", "8": "=doubleSum(@(2,absent))", "9": "=doubleSum(@(2,e))", "10": "=doubleSum(@(2,ns))", "11": "=doubleSum(@(2,is))", "12": "=doubleSum(@(2,ws))", "13": "=doubleSum(@(2,o))", "14": "=doubleSum()", "15": "=doubleSum(1,2.5)", "16": "=doubleSum(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: size
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=size(@(2,s))", "1": "=size(@(2,i))", "2": "=size(@(2,l))", "3": "=size(@(2,d))", "4": "=size(@(2,big))", "5": "=size(@(2,t))", "6": "=size(@(2,b))", "7": "=size(@(2,z))", "8": "=size(@(2,absent))", "9": "=size(@(2,e))", "10": "=size(@(2,ns))", "11": "=size(@(2,is))", "12": "=size(@(2,ws))", "13": "=size(@(2,o))", "14": "=size()", "15": "=size(1,2.5)", "16": "=size(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: concat
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=concat(@(2,s))", "1": "=concat(@(2,i))", "2": "=concat(@(2,l))", "3": "=concat(@(2,d))", "4": "=concat(@(2,big))", "5": "=concat(@(2,t))", "6": "=concat(@(2,b))", "7": "=concat(@(2,z))", "8": "=concat(@(2,absent))", "9": "=concat(@(2,e))", "10": "=concat(@(2,ns))", "11": "=concat(@(2,is))", "12": "=concat(@(2,ws))", "13": "=concat(@(2,o))", "14": "=concat()", "15": "=concat(1,2.5)", "16": "=concat(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: firstElement
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=firstElement(@(2,s))", "1": "=firstElement(@(2,i))", "2": "=firstElement(@(2,l))", "3": "=firstElement(@(2,d))", "4": "=firstElement(@(2,big))", "5": "=firstElement(@(2,t))", "6": "=firstElement(@(2,b))", "7": "=firstElement(@(2,z))", "8": "=firstElement(@(2,absent))", "9": "=firstElement(@(2,e))", "10": "=firstElement(@(2,ns))", "11": "=firstElement(@(2,is))", "12": "=firstElement(@(2,ws))", "13": "=firstElement(@(2,o))", "14": "=firstElement()", "15": "=firstElement(1,2.5)", "16": "=firstElement(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: lastElement
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=lastElement(@(2,s))", "1": "=lastElement(@(2,i))", "2": "=lastElement(@(2,l))", "3": "=lastElement(@(2,d))", "4": "=lastElement(@(2,big))", "5": "=lastElement(@(2,t))", "6": "=lastElement(@(2,b))", "7": "=lastElement(@(2,z))", "8": "=lastElement(@(2,absent))", "9": "=lastElement(@(2,e))", "10": "=lastElement(@(2,ns))", "11": "=lastElement(@(2,is))", "12": "=lastElement(@(2,ws))", "13": "=lastElement(@(2,o))", "14": "=lastElement()", "15": "=lastElement(1,2.5)", "16": "=lastElement(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toList
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toList(@(2,s))", "1": "=toList(@(2,i))", "2": "=toList(@(2,l))", "3": "=toList(@(2,d))", "4": "=toList(@(2,big))", "5": "=toList(@(2,t))", "6": "=toList(@(2,b))", "7": "=toList(@(2,z))", "8": "=toList(@(2,absent))", "9": "=toList(@(2,e))", "10": "=toList(@(2,ns))", "11": "=toList(@(2,is))", "12": "=toList(@(2,ws))", "13": "=toList(@(2,o))", "14": "=toList()", "15": "=toList(1,2.5)", "16": "=toList(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: sort
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=sort(@(2,s))", "1": "=sort(@(2,i))", "2": "=sort(@(2,l))", "3": "=sort(@(2,d))", "4": "=sort(@(2,big))", "5": "=sort(@(2,t))", "6": "=sort(@(2,b))", "7": "=sort(@(2,z))", "8": "=sort(@(2,absent))", "9": "=sort(@(2,e))", "10": "=sort(@(2,ns))", "11": "=sort(@(2,is))", "12": "=sort(@(2,ws))", "13": "=sort(@(2,o))", "14": "=sort()", "15": "=sort(1,2.5)", "16": "=sort(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: squashNulls
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=squashNulls(@(2,s))", "1": "=squashNulls(@(2,i))", "2": "=squashNulls(@(2,l))", "3": "=squashNulls(@(2,d))", "4": "=squashNulls(@(2,big))", "5": "=squashNulls(@(2,t))", "6": "=squashNulls(@(2,b))", "7": "=squashNulls(@(2,z))", "8": "=squashNulls(@(2,absent))", "9": "=squashNulls(@(2,e))", "10": "=squashNulls(@(2,ns))", "11": "=squashNulls(@(2,is))", "12": "=squashNulls(@(2,ws))", "13": "=squashNulls(@(2,o))", "14": "=squashNulls()", "15": "=squashNulls(1,2.5)", "16": "=squashNulls(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: recursivelySquashNulls
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=recursivelySquashNulls(@(2,s))", "1": "=recursivelySquashNulls(@(2,i))", "2": "=recursivelySquashNulls(@(2,l))", "3": "=recursivelySquashNulls(@(2,d))", "4": "=recursivelySquashNulls(@(2,big))", "5": "=recursivelySquashNulls(@(2,t))", "6": "=recursivelySquashNulls(@(2,b))", "7": "=recursivelySquashNulls(@(2,z))", "8": "=recursivelySquashNulls(@(2,absent))", "9": "=recursivelySquashNulls(@(2,e))", "10": "=recursivelySquashNulls(@(2,ns))", "11": "=recursivelySquashNulls(@(2,is))", "12": "=recursivelySquashNulls(@(2,ws))", "13": "=recursivelySquashNulls(@(2,o))", "14": "=recursivelySquashNulls()", "15": "=recursivelySquashNulls(1,2.5)", "16": "=recursivelySquashNulls(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: squashDuplicates
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=squashDuplicates(@(2,s))", "1": "=squashDuplicates(@(2,i))", "2": "=squashDuplicates(@(2,l))", "3": "=squashDuplicates(@(2,d))", "4": "=squashDuplicates(@(2,big))", "5": "=squashDuplicates(@(2,t))", "6": "=squashDuplicates(@(2,b))", "7": "=squashDuplicates(@(2,z))", "8": "=squashDuplicates(@(2,absent))", "9": "=squashDuplicates(@(2,e))", "10": "=squashDuplicates(@(2,ns))", "11": "=squashDuplicates(@(2,is))", "12": "=squashDuplicates(@(2,ws))", "13": "=squashDuplicates(@(2,o))", "14": "=squashDuplicates()", "15": "=squashDuplicates(1,2.5)", "16": "=squashDuplicates(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: noop
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=noop(@(2,s))", "1": "=noop(@(2,i))", "2": "=noop(@(2,l))", "3": "=noop(@(2,d))", "4": "=noop(@(2,big))", "5": "=noop(@(2,t))", "6": "=noop(@(2,b))", "7": "=noop(@(2,z))", "8": "=noop(@(2,absent))", "9": "=noop(@(2,e))", "10": "=noop(@(2,ns))", "11": "=noop(@(2,is))", "12": "=noop(@(2,ws))", "13": "=noop(@(2,o))", "14": "=noop()", "15": "=noop(1,2.5)", "16": "=noop(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: isPresent
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=isPresent(@(2,s))", "1": "=isPresent(@(2,i))", "2": "=isPresent(@(2,l))", "3": "=isPresent(@(2,d))", "4": "=isPresent(@(2,big))", "5": "=isPresent(@(2,t))", "6": "=isPresent(@(2,b))", "7": "=isPresent(@(2,z))", "8": "=isPresent(@(2,absent))", "9": "=isPresent(@(2,e))", "10": "=isPresent(@(2,ns))", "11": "=isPresent(@(2,is))", "12": "=isPresent(@(2,ws))", "13": "=isPresent(@(2,o))", "14": "=isPresent()", "15": "=isPresent(1,2.5)", "16": "=isPresent(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: notNull
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=notNull(@(2,s))", "1": "=notNull(@(2,i))", "2": "=notNull(@(2,l))", "3": "=notNull(@(2,d))", "4": "=notNull(@(2,big))", "5": "=notNull(@(2,t))", "6": "=notNull(@(2,b))", "7": "=notNull(@(2,z))", "8": "=notNull(@(2,absent))", "9": "=notNull(@(2,e))", "10": "=notNull(@(2,ns))", "11": "=notNull(@(2,is))", "12": "=notNull(@(2,ws))", "13": "=notNull(@(2,o))", "14": "=notNull()", "15": "=notNull(1,2.5)", "16": "=notNull(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: isNull
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=isNull(@(2,s))", "1": "=isNull(@(2,i))", "2": "=isNull(@(2,l))", "3": "=isNull(@(2,d))", "4": "=isNull(@(2,big))", "5": "=isNull(@(2,t))", "6": "=isNull(@(2,b))", "7": "=isNull(@(2,z))", "8": "=isNull(@(2,absent))", "9": "=isNull(@(2,e))", "10": "=isNull(@(2,ns))", "11": "=isNull(@(2,is))", "12": "=isNull(@(2,ws))", "13": "=isNull(@(2,o))", "14": "=isNull()", "15": "=isNull(1,2.5)", "16": "=isNull(''TRUE'',x,)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: concat with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=concat(@(2,s),''-'',@(2,i),@(2,d),@(2,z),@(2,o),@(2,is))", "1": "=concat(''a,b'',''('','')'')", "2": "=concat( a b , 1e3 ,007)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: join with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=join(''-'',@(2,ws))", "1": "=join(''-'',@(2,is))", "2": "=join('', '',@(2,s),@(2,i),@(2,z))", "3": "=join(''-'',@(2,s))", "4": "=join(1,@(2,is))", "5": "=join(''-'',@(2,e))", "6": "=join(@(2,ws))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: split with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=split('','',@(2,csv))", "1": "=split('','',@(2,i))", "2": "=split('''',@(2,t))", "3": "=split(''\\s'',@(2,s))", "4": "=split(''['',@(2,csv))", "5": "=split(''A'',@(2,ws))", "6": "=split('','',@(2,csv),@(2,i))", "7": "=split(''.'',@(2,t))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: substring with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=substring(@(2,s),1,3)", "1": "=substring(@(2,s),0,5)", "2": "=substring(@(2,s),0,6)", "3": "=substring(@(2,s),2,2)", "4": "=substring(@(2,s),-1,2)", "5": "=substring(@(2,i),0,1)", "6": "=substring(@(2,s),''1'',2)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: leftPad with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=leftPad(@(2,t),5,''0'')", "1": "=leftPad(@(2,t),5,0)", "2": "=leftPad(@(2,t),1,''x'')", "3": "=leftPad(@(2,t),501,''x'')", "4": "=leftPad(@(2,t),4,''xy'')", "5": "=leftPad(@(2,i),4,''x'')", "6": "=leftPad(@(2,t),4)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: rightPad with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=rightPad(@(2,t),5,'' '')", "1": "=rightPad(@(2,s),6,''é'')", "2": "=rightPad(@(2,t),0,''x'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: replace with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=replace(@(2,csv),'','','';'')", "1": "=replace(@(2,t),'''',''-'')", "2": "=replace(@(2,csv),''.'',''x'')", "3": "=replace(@(2,i),''7'',''8'')", "4": "=replace(@(2,t),''1'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: replaceAll with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=replaceAll(@(2,csv),''(\\w),'',''<$1>'')", "1": "=replaceAll(@(2,csv),'',+$'','''')", "2": "=replaceAll(@(2,csv),''('',''x'')", "3": "=replaceAll(@(2,csv),''a'',''$2'')", "4": "=replaceAll(@(2,csv),''q'',''$2'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: elementAt with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=elementAt(@(2,is),1)", "1": "=elementAt(1,@(2,is))", "2": "=elementAt(9,@(2,is))", "3": "=elementAt(-1,@(2,is))", "4": "=elementAt(1,''a'',''b'')", "5": "=elementAt(0,''a'')", "6": "=elementAt(2,@(2,ws))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: min with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=min(2,2.5)", "1": "=min(2.5,2)", "2": "=min(-2,-2.5)", "3": "=min(@(2,l),1)", "4": "=min(''3'',''2.5'')", "5": "=min(1.25,1.5)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: max with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=max(2,2.5)", "1": "=max(2,3.5)", "2": "=max(@(2,l),1)", "3": "=max(@(2,l),@(2,big))", "4": "=max(''x'',''y'')", "5": "=max(1.25,1.5)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: intSum with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=intSum(2147483647,1)", "1": "=intSum(1.9,1.9)", "2": "=intSum(@(2,l),@(2,big))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: longSum with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=longSum(2147483647,1)", "1": "=longSum(@(2,l),@(2,big))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: doubleSum with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=doubleSum(0.1,0.2)", "1": "=doubleSum(1e7,1)", "2": "=doubleSum(''NaN'',1)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toInteger with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toInteger('' 1'')", "1": "=toInteger(''1.9'')", "2": "=toInteger(''1e20'')", "3": "=toInteger(''0x1p3'')", "4": "=toInteger(''2f'')", "5": "=toInteger(@(2,l))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: intSubtract with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=intSubtract(5,7)", "1": "=intSubtract(@(2,i),1.0)", "2": "=intSubtract(1,2,3)", "3": "=intSubtract(''5'',1)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: longSubtract with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=longSubtract(@(2,l),@(2,l))", "1": "=longSubtract(@(2,l),1)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: doubleSubtract with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=doubleSubtract(@(2,d),0.1)", "1": "=doubleSubtract(@(2,d),1)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: multiply with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=multiply(@(2,i),3)", "1": "=multiply(@(2,d),@(2,t))", "2": "=multiply(@(2,l),@(2,l))", "3": "=multiply(@(2,big),2)", "4": "=multiply(@(2,big),@(2,d))", "5": "=multiply(@(2,s),1)", "6": "=multiply(1,2,3)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: divide with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=divide(1,3)", "1": "=divide(@(2,t),4)", "2": "=divide(1,0)", "3": "=divide(@(2,big),@(2,l))", "4": "=divide(@(2,z),1)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: multiplyAndRound with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=multiplyAndRound(2,1.005,1)", "1": "=multiplyAndRound(0,@(2,d),1)", "2": "=multiplyAndRound(2,3,4)", "3": "=multiplyAndRound(-1,12.5,2)", "4": "=multiplyAndRound(0,''up'',-0.5,5)", "5": "=multiplyAndRound(0,''DOWN'',-0.5,5)", "6": "=multiplyAndRound(0,''CEILING'',-0.5,5)", "7": "=multiplyAndRound(0,''FLOOR'',-0.5,5)", "8": "=multiplyAndRound(0,''HALF_UP'',-0.5,5)", "9": "=multiplyAndRound(0,''HALF_DOWN'',-0.5,5)", "10": "=multiplyAndRound(0,''HALF_EVEN'',-0.5,5)", "11": "=multiplyAndRound(0,''UNNECESSARY'',-0.5,5)", "12": "=multiplyAndRound(0,''other'',-0.5,5)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: divideAndRound with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=divideAndRound(2,1.005,1)", "1": "=divideAndRound(3,2,3)", "2": "=divideAndRound(0,5,2)", "3": "=divideAndRound(0,''HALF_EVEN'',5,2)", "4": "=divideAndRound(1,''UNNECESSARY'',5,2)", "5": "=divideAndRound(2,1,0)", "6": "=divideAndRound(2.0,1,3)", "7": "=divideAndRound(2,-1,1000)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: sort with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=sort(3,1.5)", "1": "=sort(''b'',''a'',''C'')", "2": "=sort(true,false)", "3": "=sort(2.5,-1.0)"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: squashDuplicates with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=squashDuplicates(1,1.0,''1'',1)", "1": "=squashDuplicates(@(2,o),@(2,o))"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: fromEpochMilli with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=fromEpochMilli(@(2,l))", "1": "=fromEpochMilli(-1)", "2": "=fromEpochMilli(@(2,t))", "3": "=fromEpochMilli(@(2,l),''yyyy-MM-dd HH:mm:ss.SSS z'',''Europe/Oslo'')", "4": "=fromEpochMilli(0,''EEE d MMM yy'',''-05:00'')", "5": "=fromEpochMilli(0,''yyyy'')", "6": "=fromEpochMilli(0,''yyyy'',''Nowhere'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: toEpochMilli with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=toEpochMilli(''2024-03-09'',''yyyy-MM-dd'',''UTC'')", "1": "=toEpochMilli(''2024-07-01 12:00'',''yyyy-MM-dd HH:mm'',''Asia/Tokyo'')", "2": "=toEpochMilli(''2024-07-01T12:00+02'',''yyyy-MM-dd''''T''''HH:mmX'',''UTC'')", "3": "=toEpochMilli(''2024-07-01 12:00+02'',''yyyy-MM-dd HH:mmX'',''UTC'')", "4": "=toEpochMilli(''12:00'',''HH:mm'',''UTC'')", "5": "=toEpochMilli(''x'',''yyyy'',''UTC'')", "6": "=toEpochMilli(''2024-02-30'',''yyyy-MM-dd'',''UTC'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: formatDate with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=formatDate(''09/03/2024'',''dd/MM/yyyy'',''yyyy-MM-dd HH:mm X'')", "1": "=formatDate(''2024-03-09 23:30'',''yyyy-MM-dd HH:mm'',''dd HH:mm XXX'',''Europe/Oslo'')", "2": "=formatDate(''2024-03-09 23:30'',''yyyy-MM-dd HH:mm'',''dd HH:mm'',''Europe/Oslo'',''Asia/Tokyo'')", "3": "=formatDate(''a'',''b'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: dateAdd with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P1M'',''Europe/Oslo'')", "1": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P1Y1M1W1D'',''Europe/Oslo'')", "2": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''PT36H30M1.5S'',''Europe/Oslo'')", "3": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P60DT1H'',''Europe/Oslo'')", "4": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P-1D'',''Europe/Oslo'')", "5": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''-P1DT1H'',''Europe/Oslo'')", "6": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''p1d'',''Europe/Oslo'')", "7": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P'',''Europe/Oslo'')", "8": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''PT'',''Europe/Oslo'')", "9": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''1D'',''Europe/Oslo'')", "10": "=dateAdd(''2024-01-31 12:00:00'',''yyyy-MM-dd HH:mm:ss'',''P1H'',''Europe/Oslo'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: dateSubstract with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=dateSubstract(''2024-03-31'',''yyyy-MM-dd'',''P1M'',''UTC'')", "1": "=dateSubstract(''2024-03-31'',''yyyy-MM-dd'',''PT1S'',''UTC'')", "2": "=dateSubstract(''2024-03-31'',''yyyy-MM-dd'',''P1Y-1D'',''UTC'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: now with several arguments
  properties: {Jolt Specification: '[{"operation": "modify-overwrite", "spec": {"r": {"0": "=now(''G'',''UTC'')", "1": "=now(''G'')", "2": "=now(''G'',''Nowhere'')"}}}, {"operation": "shift", "spec": {"r": ""}}]'}
  inputs: *values
- name: chain 1
  properties: {Jolt Specification: '[{"operation": "modify-define", "spec": {"a": "=uuid", "b": "=nowEpochMillis"}}, {"operation": "modify-overwrite-beta", "spec": {"b": "=divideAndRound(-14,@0,1)"}}]'}
  inputs: &empty
    - {content: '{}'}
- name: chain 2
  properties: {Jolt Specification: '[{"operation": "shift", "spec": {"customer": "c", "id": "z"}}, {"operation": "default", "spec": {"~v": 1, "B": 2}}, {"operation": "remove", "spec": {"c": {"city": ""}}}, {"operation": "cardinality", "spec": {"c": {"phones": "ONE"}}}, {"operation": "sort"}]'}
  inputs: *order
- name: chain 3
  properties: {Jolt Specification: '[{"operation": "shift", "spec": {"customer": ["a", "b"]}}, {"operation": "remove", "spec": {"a": {"phones": ""}}}]'}
  inputs: *order
- name: chain 4
  properties: {Jolt Specification: '[{"operation": "shift", "spec": {"absent": "a"}}, {"operation": "default", "spec": {"a": 1}}]'}
  inputs: *order
- name: chain 5
  properties: {Jolt Specification: '[{"operation": "shift", "spec": {"absent": "a"}}, {"operation": "modify-default-beta", "spec": {"a": 1}}]'}
  inputs: *order
- name: chain 6
  properties: {Jolt Specification: '[{"operation": "modify-default", "spec": {"note": 1}}, {"operation": "modify-define-beta", "spec": {"n": "@(1,note)"}}, {"operation": "io.joltcommunity.jolt.Shiftr", "spec": {"n": "n"}}]'}
  inputs: *order
- name: chain 7
  properties: {Jolt Specification: '[ /* a comment */ {"operation": "shift", "spec": {"id": "//a"}} ] // another'}
  inputs: *order
- name: chain 8
  properties: {Jolt Specification: '[]'}
  inputs: *order
- name: chain 9
  properties: {Jolt Specification: '{"operation": "sort"}'}
  inputs: *order
- name: chain 10
  properties: {Jolt Specification: '[{"spec": {}}]'}
  inputs: *order
- name: chain 11
  properties: {Jolt Specification: '[{"operation": "shuffle"}]'}
  inputs: *order
- name: chain 12
  properties: {Jolt Specification: '[{"operation": "shift"}]'}
  inputs: *order
- name: chain 13
  properties: {Jolt Specification: '['}
  inputs: *order
- name: generated shift 1
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]"}'}
  inputs: *order
- name: generated shift 2
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"@": "self[]", "phones": {"*0": "whole.&.@(1,sku).&.v[]", "1*": "whole.a.b[].&.v[]", "0": {"1*": "whole.@(4,kind).&[#4].&.v[]", "@sku": "@(1,sku).@(1,sku)", "*": "whole.b.&1[1].&.v[]"}}, "#t": "&[1].@(2,kind)"}, "customer": {"p*": "whole.a[1].&1[].&.v[]"}}'}
  inputs: *order
- name: generated shift 3
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"p*": "all.&[]", "customer": {"city": "x&1[1]"}}'}
  inputs: *order
- name: generated shift 4
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": "all.&[]", "*": "all.&[]", "i*": {"0": "whole.x&1.&.v[]", "@": "self[]", "*": {"gift": "a.&1", "*": "whole.@(3,kind)[].&1[].&.v[]"}}}'}
  inputs: *order
- name: generated shift 5
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*s": {"0": {"@(1,id)": "&[1]"}, "*": {"@sku": "@(3,kind)[1]", "$": "@(3,kind).@(3,kind)", "*e": "whole.x&1[&1].@(3,kind)[1].&.v[]"}}, "note": "b", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 6
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"*2": {"p*": "whole.b.&.v[]"}, "*": {"$1": "@(1,sku)", "price": "&0"}}}'}
  inputs: *order
- name: generated shift 7
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*s": "all.&[]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 8
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": {"*": "whole.&[].x&1.&.v[]"}}'}
  inputs: *order
- name: generated shift 9
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": "all.&[]", "*": {"$1": "a", "*": {"@sku": "x&1[&1].@(1,sku)"}, "@sku": "&[1]"}}'}
  inputs: *order
- name: generated shift 10
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": "all.&[]"}'}
  inputs: *order
- name: generated shift 11
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": "@(1,sku).b"}'}
  inputs: *order
- name: generated shift 12
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"*": {"@(1,id)": "&", "*n": {"@(1,id)": "&4[#3]", "@sku": "@(4,kind)[#5]"}, "n": "@(3,kind)"}}}'}
  inputs: *order
- name: generated shift 13
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"k*": "all.&[]"}'}
  inputs: *order
- name: generated shift 14
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"*": {"price": "@(1,sku)"}, "0": {"sku": "a[#4].@(3,kind)[&1]"}, "2": {"n*": "whole.&0[].&.v[]"}}, "a.b": {"1*": "whole.&1[&1].&[].&.v[]"}}'}
  inputs: *order
- name: generated shift 15
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*r": "all.&[]"}'}
  inputs: *order
- name: generated shift 16
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": "all.&[]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 17
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": "all.&[]", "*r": {"name": "@(1,sku)[].&1"}}'}
  inputs: *order
- name: generated shift 18
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": "all.&[]", "note": "@(1,sku)"}'}
  inputs: *order
- name: generated shift 19
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]", "customer": "all.&[]"}'}
  inputs: *order
- name: generated shift 20
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"n*": "all.&[]", "t*": "all.&[]"}'}
  inputs: *order
- name: generated shift 21
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"name": "a[#1]", "*": {"@(1,id)": "&1", "1*": "whole.&2.&.v[]"}}, "tag-b-2": {"*y": "whole.&1[&1].b.&.v[]", "y*": "whole.&.&.v[]", "y": "&1[&1].&0"}}'}
  inputs: *order
- name: generated shift 22
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": {"phones": {"#t": "a[].&3[1]", "$": "a"}, "@(1,id)": "@(1,sku)"}}'}
  inputs: *order
- name: generated shift 23
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*b": "all.&[]", "n*": "all.&[]", "items": {"0": {"n": "&1[&1].a[#4]", "*": "whole.&[#2].&[].&.v[]", "sku": "b[1].@(1,sku)"}, "1": {"n*": "whole.x&1[&1].b[].&.v[]"}}}'}
  inputs: *order
- name: generated shift 24
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"kind": {"@(1,id)": "a", "w*": "whole.b.&.v[]"}, "tag-b-2": "&[1].&", "n*": "all.&[]"}'}
  inputs: *order
- name: generated shift 25
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"p*": "whole.a[].&[].&.v[]"}}'}
  inputs: *order
- name: generated shift 26
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*s": {"0": {"@": "self[]"}, "*": "whole.&[&1].&[#3].&.v[]"}}'}
  inputs: *order
- name: generated shift 27
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"2": {"sku": {"pen": "b[1]", "*": "whole.@(4,kind).&.v[]"}}, "@": "self[]", "1*": {"sku": "a[]", "$": "x&1[#2].@(3,kind)"}}, "a*": "all.&[]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 28
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]"}'}
  inputs: *order
- name: generated shift 29
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a.b": "@(1,sku)", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 30
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": {"city": "&[1]"}, "t*": "all.&[]"}'}
  inputs: *order
- name: generated shift 31
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": "all.&[]", "*": {"*": "whole.@(1,sku).&.&.v[]", "name": "a[#2]"}, "tag-a-1": {"x": "@(1,sku)[].&[&1]"}}'}
  inputs: *order
- name: generated shift 32
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": {"*": {"@": "self[]"}, "p*": {"@(1,id)": "a[#3]"}}, "i*": {"0": {"*": "whole.a.@(1,sku)[&1].&.v[]", "n": "x&1.x&1[]"}, "$": "x&1", "2": {"n*": "whole.&1[#4].&2.&.v[]", "#t": "&1[1].@(3,kind)[]", "$1": "a[&1].a"}}}'}
  inputs: *order
- name: generated shift 33
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"2": {"sku": "b"}}, "tag-b-2": "@(1,kind)[&1]", "a*": "all.&[]"}'}
  inputs: *order
- name: generated shift 34
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*1": "all.&[]", "a.b": "b[].@(1,sku)[#2]"}'}
  inputs: *order
- name: generated shift 35
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"0": {"*": "whole.@(3,kind).&.v[]"}, "2": "whole.a.b[&1].&.v[]", "2*": "whole.b[#3].&.v[]"}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 36
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"*": {"*": "whole.@(3,kind).@(1,sku)[&1].&.v[]"}, "*s": {"@": "self[]"}, "$": "a[&1]"}}'}
  inputs: *order
- name: generated shift 37
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]", "customer": {"@(1,id)": "b"}}'}
  inputs: *order
- name: generated shift 38
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]"}'}
  inputs: *order
- name: generated shift 39
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"k*": "all.&[]", "paid": "a.&"}'}
  inputs: *order
- name: generated shift 40
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a*": "all.&[]", "kind": "@(1,kind)[&1].@(1,kind)"}'}
  inputs: *order
- name: generated shift 41
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": "whole.@(2,kind)[&1].&.v[]", "*1": {"g*": "whole.@(3,kind)[#2].&.v[]"}}, "note": "&0[#2].&0"}'}
  inputs: *order
- name: generated shift 42
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"city": {"O*": "whole.@(1,sku).x&1.&.v[]"}, "*": "whole.@(1,sku).&.v[]", "$": "&.a"}}'}
  inputs: *order
- name: generated shift 43
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": {"*": "whole.@(1,sku)[1].@(1,sku)[1].&.v[]"}}, "items": {"*": {"s*": "whole.b[#4].&.v[]", "price": "&3.x&1[#2]", "n": "a[&1].b[&1]"}, "@(1,id)": "b[].a[1]", "*1": {"n": "@(1,sku)", "*": {"4": "b.@(4,kind)[]"}}}}'}
  inputs: *order
- name: generated shift 44
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"2": {"n": "&", "p*": "whole.&1[1].&[#2].&.v[]"}, "*1": {"sku": "a[1].@(3,kind)[&1]", "price": {"4": "x&1[&1].@(4,kind)"}, "*": "whole.x&1[#1].b[#4].&.v[]"}, "*0": {"#t": "&1[&1]"}}, "*": {"1": {"*t": "whole.@(1,sku)[#3].&.v[]", "@": "self[]"}, "2": "whole.&2[1].&.v[]"}}'}
  inputs: *order
- name: generated shift 45
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*d": "all.&[]"}'}
  inputs: *order
- name: generated shift 46
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"note": "&1.&", "kind": "&[1].b[1]"}'}
  inputs: *order
- name: generated shift 47
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"0": {"price": "a[#4]", "#t": "x&1[#2]"}, "$": "@(2,kind)[#1]", "*": {"p*": "whole.a[&1].&.v[]", "*": "whole.@(3,kind)[&1].&.v[]", "price": "x&1[]"}}}'}
  inputs: *order
- name: generated shift 48
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*e": "all.&[]", "customer": {"@sku": "@(1,sku)"}}'}
  inputs: *order
- name: generated shift 49
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": {"1*": "whole.a.&.v[]", "0*": "whole.x&1.&.v[]", "1": "b.@(1,sku)[]"}}}'}
  inputs: *order
- name: generated shift 50
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*": {"price": "x&1[&1]", "gift": "x&1[1].&", "*": "whole.@(3,kind)[1].&.v[]"}, "@(1,id)": "x&1[&1].&2", "2": {"sku": "x&1[1]", "*": "whole.a[1].&.v[]"}}, "c*": {"@": "self[]", "*": {"@(1,id)": "&[].&0"}, "$": "a"}}'}
  inputs: *order
- name: generated shift 51
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"*s": "whole.&.&.v[]"}}'}
  inputs: *order
- name: generated shift 52
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": "&0.@(1,sku)", "kind": "@(1,kind)", "items": {"$1": "@(1,sku)", "*": {"n*": "whole.b[#2].&.v[]", "*": "whole.a[#3].&.v[]"}}}'}
  inputs: *order
- name: generated shift 53
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": "all.&[]"}'}
  inputs: *order
- name: generated shift 54
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"id": "@(1,kind)[].@(1,sku)", "*": {"2": {"*": "whole.&.a[].&.v[]"}, "@(1,id)": "@(2,kind)"}}'}
  inputs: *order
- name: generated shift 55
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": {"@": "self[]"}}, "t*": {"y*": "whole.a.&.v[]", "*": "whole.&.@(2,kind)[&1].&.v[]", "y": "a[&1]"}}'}
  inputs: *order
- name: generated shift 56
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]"}'}
  inputs: *order
- name: generated shift 57
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"1": {"@(1,id)": "b[#1].@(1,sku)[&1]"}}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 58
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"phones": {"*": "whole.&[#2].@(1,sku)[1].&.v[]", "1": "x&1[].x&1[]", "$1": "x&1[&1]"}, "$1": "&", "*": {"0*": "whole.@(3,kind).&.v[]"}}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 59
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"2": {"sku": "@(3,kind)[].a[1]", "*e": "whole.&1[1].&0[#4].&.v[]", "n*": "whole.@(1,sku).&3.&.v[]"}}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 60
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"0": {"$1": "x&1[&1].x&1[]", "n*": "whole.x&1.&.v[]"}, "*1": {"n": "&3[#3].b", "price": "x&1[1].x&1[]"}, "@(1,id)": "x&1[#3]"}, "kind": {"web": "&1[&1]"}}'}
  inputs: *order
- name: generated shift 61
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*d": "all.&[]"}'}
  inputs: *order
- name: generated shift 62
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a.b": "&0", "*": {"*": "whole.b[&1].&.v[]"}}'}
  inputs: *order
- name: generated shift 63
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*d": "all.&[]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 64
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-b-2": "@(1,kind).x&1[]"}'}
  inputs: *order
- name: generated shift 65
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"*0": "whole.@(2,kind).b[].&.v[]", "$1": "&.@(2,kind)", "1": "whole.x&1[].&0.&.v[]"}}'}
  inputs: *order
- name: generated shift 66
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"city": {"*o": "whole.&.&.v[]", "*": "whole.x&1.@(1,sku)[#2].&.v[]"}}}'}
  inputs: *order
- name: generated shift 67
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"*": "whole.x&1[&1].&.v[]", "1": {"*n": "whole.&[#2].&.v[]"}}, "n*": "all.&[]"}'}
  inputs: *order
- name: generated shift 68
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": {"city": "@(2,kind)[1].@(1,sku)", "@sku": "a[#3].&2[1]"}, "*": {"1": {"*": "whole.b[#4].b.&.v[]", "$": "b"}, "2": {"n": {"*": "whole.x&1[1].@(1,sku)[&1].&.v[]", "0": "a[].b[]"}, "n*": "whole.a[1].&.v[]", "@sku": "a[].b"}}}'}
  inputs: *order
- name: generated shift 69
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": "a[#1].a[1]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 70
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"t*": "all.&[]", "i*": {"0*": "whole.a.@(2,kind)[1].&.v[]", "*": "whole.&1.x&1[#3].&.v[]"}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 71
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]", "c*": {"phones": "whole.a[1].&.v[]", "city": "&0[#3].x&1[]"}}'}
  inputs: *order
- name: generated shift 72
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*s": "all.&[]"}'}
  inputs: *order
- name: generated shift 73
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"tag-a-1": "@(1,sku)[&1]", "*r": "all.&[]", "customer": {"phones": {"*": "whole.b[#3].&.v[]"}}}'}
  inputs: *order
- name: generated shift 74
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"c*": {"*": {"0": "b[1].&0", "@sku": "&[#1]"}}}'}
  inputs: *order
- name: generated shift 75
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"@sku": "&[1].@(2,kind)[#3]"}}'}
  inputs: *order
- name: generated shift 76
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a*": "all.&[]"}'}
  inputs: *order
- name: generated shift 77
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"customer": {"@(1,id)": "a[#1].&", "*s": {"$1": "x&1[1]"}, "phones": "whole.@(1,sku)[].a.&.v[]"}, "*": "all.&[]", "*d": "all.&[]"}'}
  inputs: *order
- name: generated shift 78
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"*": {"$": "&2", "price": "@(1,sku)[&1].@(3,kind)[1]"}, "1": {"price": "&[#3]", "*": "whole.a[#3].@(3,kind)[&1].&.v[]"}}}'}
  inputs: *order
- name: generated shift 79
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": "all.&[]", "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 80
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*s": {"*": {"#t": "x&1[1].b[#2]"}}, "kind": "@(1,kind)[#2]", "t*": "all.&[]"}'}
  inputs: *order
- name: generated shift 81
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"items": {"#t": "@(1,sku).@(2,kind)[1]", "@(1,id)": "x&1.@(2,kind)"}}'}
  inputs: *order
- name: generated shift 82
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"i*": {"@(1,id)": "@(2,kind)[]"}, "*": {"p*": "whole.b[1].a[#3].&.v[]"}}'}
  inputs: *order
- name: generated shift 83
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"paid": "b[].@(1,sku)"}'}
  inputs: *order
- name: generated shift 84
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*d": "all.&[]", "*r": {"@(1,id)": "@(2,kind)[1]", "city": "&0.@(1,sku)[&1]"}}'}
  inputs: *order
- name: generated shift 85
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": "all.&[]", "*r": {"phones": "whole.b.&.v[]"}}'}
  inputs: *order
- name: generated shift 86
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"true": "a[1]", "t*": "whole.&2.&.v[]"}, "items": "all.&[]"}'}
  inputs: *order
- name: generated shift 87
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a*": "all.&[]", "items": {"1": "whole.x&1.&.v[]", "2": {"sku": {"pen": "@(1,sku)", "p*": "whole.a[#4].x&1[&1].&.v[]", "@sku": "@(1,sku)[].&[#5]"}}}, "*": "all.&[]"}'}
  inputs: *order
- name: generated shift 88
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"a.b": "x&1.@(1,kind)[&1]", "c*": {"city": "&1[1]"}}'}
  inputs: *order
- name: generated shift 89
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"n*": "all.&[]", "i*": {"*": {"n": "@(3,kind).&[&1]", "$1": "&[&1].a"}, "@sku": "&.a[#3]", "1": {"price": "b[1].x&1[1]"}}}'}
  inputs: *order
- name: generated shift 90
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"*": {"name": "@(1,sku).x&1[]"}, "*r": {"*": {"0": "x&1[1]"}}, "items": {"*": {"*": "whole.&2[&1].&.v[]"}}}'}
  inputs: *order
- name: generated overwrite 1
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"customer?": {"phones": {"~*": {"[1]": 2}}}, "+*": "@(1,n)", "+items": {"+*?": {"new": "=size", "_price?": "=toString", "price": {"x": 1}}, "_[0]": {"~*": 0}}}'}
  inputs: *order
- name: generated overwrite 2
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"+[3]?": {"+*": 0}, "~[0]?": {"~sku": {"x": 1}}, "[2]": {"*?": null}}, "customer?": {"_phones?": {"*": 0, "[2]": "=toString"}}}'}
  inputs: *order
- name: generated overwrite 3
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"new": {"_[1]": {"*?": "=concat(@(1,sku),@(3,id))"}, "[0]": {"~sku": "@(1,n)", "+new": "=size", "new": "=size"}}, "tag-a-1": 0, "note": "=toString"}'}
  inputs: *order
- name: generated overwrite 4
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"*": {"+phones": {"*": "=toString"}}, "~new": {"~*": {"[1]?": {"[1]": 2}, "_[1]": null, "*?": "=size"}, "phones": {"+[3]": "@(1,n)"}}}'}
  inputs: *order
- name: generated overwrite 5
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"~*": "=size", "~items": {"[0]": {"*": null, "n": "=size"}}, "_tag-a-1": "=toString"}'}
  inputs: *order
- name: generated overwrite 6
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"*": null, "+id": {"x": 1}}'}
  inputs: *order
- name: generated overwrite 7
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"~items": {"+[2]?": {"sku?": "@(1,n)"}, "[0]?": {"+n": "=concat(@(1,sku),@(3,id))", "*?": {"x": 1}}}, "_*": {"_phones": {"_[2]": null, "[1]": {"x": 1}}}}'}
  inputs: *order
- name: generated overwrite 8
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"new": "=toString", "~items": {"+[0]": {"new": "=toString", "~new?": "@(1,n)"}}, "~new": {"phones": {"_[2]": null}}}'}
  inputs: *order
- name: generated overwrite 9
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"items": {"~*": {"price": ["=toInteger", -1], "+sku?": "=concat(@(1,sku),@(3,id))"}, "_[0]": {"~n": {"x": 1}, "+sku": 0, "~*": ["=toInteger", -1]}, "_[2]": {"~*?": null, "+price": "@(1,n)"}}, "~*?": {"[1]": {"n": 0}}, "customer": {"+phones": {"[3]": "=size", "_[3]": "=concat(@(1,sku),@(3,id))"}, "~*?": {"[1]": 2}}}'}
  inputs: *order
- name: generated overwrite 10
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"customer?": {"~phones": {"[0]": "=concat(@(1,sku),@(3,id))", "[1]": ["=toInteger", -1], "_[1]": null}, "_phones": {"[2]": "=concat(@(1,sku),@(3,id))"}}, "paid": "=size", "~customer": {"phones": {"[2]?": "@(1,n)"}, "_city?": "@(1,n)", "~*": {"[2]": null, "~*": null, "+*": {"x": 1}}}}'}
  inputs: *order
- name: generated overwrite 11
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"+*": {"+[0]": {"price": {"[1]": 2}}}, "*": {"[1]": 2}}'}
  inputs: *order
- name: generated overwrite 12
  properties: {Jolt Transform: 'Modify - Overwrite', Jolt Specification: '{"_new": {"+name?": {"[1]": 2}, "_phones": {"[2]?": "=toString", "[3]": "=size"}, "name": null}, "*": {"_[2]": {"price": "=concat(@(1,sku),@(3,id))", "_sku": {"[1]": 2}, "~n": "=concat(@(1,sku),@(3,id))"}, "_*": {"price?": null, "*": {"x": 1}, "gift": {"x": 1}}}}'}
  inputs: *order
- name: generated default 1
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"note?": "=size"}'}
  inputs: *order
- name: generated default 2
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"a.b": {"[1]": 2}, "_customer?": {"+phones": {"_*?": 0}}}'}
  inputs: *order
- name: generated default 3
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"paid": {"[1]": 2}}'}
  inputs: *order
- name: generated default 4
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"~new?": {"[0]": {"n": "=size", "~n?": null}, "+[0]": {"_price": {"x": 1}, "~price": null}}}'}
  inputs: *order
- name: generated default 5
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"*": {"[3]": {"*": "=toString"}, "~[1]": {"+price": null}, "~[0]": {"~sku": {"x": 1}, "~n": 0, "+sku": null}}}'}
  inputs: *order
- name: generated default 6
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"customer": {"new": {"[0]": "@(1,n)", "[2]?": "=concat(@(1,sku),@(3,id))", "*": null}, "~phones": {"~[3]": null, "_[0]": ["=toInteger", -1], "*?": "@(1,n)"}, "*": {"+[1]": {"x": 1}}}, "new": {"*?": {"+[2]": "=concat(@(1,sku),@(3,id))", "_[0]": "@(1,n)", "_[0]?": "@(1,n)"}, "*": null}}'}
  inputs: *order
- name: generated default 7
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"*?": {"[1]": 2}, "+a.b": null}'}
  inputs: *order
- name: generated default 8
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"_new": {"+phones": {"*": "=size", "~[2]": "=size"}, "name": "@(1,n)"}, "+*": 0}'}
  inputs: *order
- name: generated default 9
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"~a.b": 0, "new": "=concat(@(1,sku),@(1,id))"}'}
  inputs: *order
- name: generated default 10
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"_*": {"+*": {"[3]": {"x": 1}}}}'}
  inputs: *order
- name: generated default 11
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"_*?": "=concat(@(1,sku),@(1,id))", "+new?": {"~*?": {"+*": "=size"}, "[0]": {"price": {"[1]": 2}, "*?": "=size"}}}'}
  inputs: *order
- name: generated default 12
  properties: {Jolt Transform: 'Modify - Default', Jolt Specification: '{"+*": {"*": {"+sku?": "=toString"}}, "_paid": null, "new": {"+phones": {"_[0]?": 0}}}'}
  inputs: *order
- name: generated define 1
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"_items": {"*": {"n?": null, "*": {"x": 1}}, "_[2]": {"+sku": "=toString", "+new": null, "_new?": "=size"}, "+[1]": {"new": ["=toInteger", -1], "_new": "=concat(@(1,sku),@(3,id))"}}, "*": "@(1,n)", "~items?": {"*": {"~n": "=concat(@(1,sku),@(3,id))", "+*": null}}}'}
  inputs: *order
- name: generated define 2
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"items": {"[3]": {"sku": "@(1,n)", "+sku": {"[1]": 2}}}, "_items": {"~[2]": {"sku?": "=toString", "_price": ["=toInteger", -1]}, "_[2]": {"+sku": "=concat(@(1,sku),@(3,id))", "sku": {"x": 1}, "price?": null}}, "+customer": {"_new": ["=toInteger", -1], "phones": {"[0]": ["=toInteger", -1]}, "phones?": {"[2]?": "=concat(@(1,sku),@(3,id))", "_[0]": ["=toInteger", -1], "_*": {"[1]": 2}}}}'}
  inputs: *order
- name: generated define 3
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"_customer": {"_phones": {"[0]": {"[1]": 2}}, "phones": {"_[0]": 0}}, "*": "=toString"}'}
  inputs: *order
- name: generated define 4
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"*": {"[2]": {"*": 0}, "_[1]": {"price": "=size"}}, "+customer": {"_*?": {"~[3]?": "=toString", "~*": null}}}'}
  inputs: *order
- name: generated define 5
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"*?": {"[0]": {"*": "@(1,n)", "price": 0}, "_[2]": {"n": "=concat(@(1,sku),@(3,id))", "new": "=toString"}, "+[1]": {"~*": {"x": 1}}}, "new": {"+[3]": {"+price": {"x": 1}, "_price": {"[1]": 2}}, "~[2]": {"*": 0}, "+*": {"_*": ["=toInteger", -1], "+*": 0}}, "_new": {"[1]": 2}}'}
  inputs: *order
- name: generated define 6
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"~new?": "=toString"}'}
  inputs: *order
- name: generated define 7
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"+new": "=concat(@(1,sku),@(1,id))"}'}
  inputs: *order
- name: generated define 8
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"~items": {"+[3]": {"+price": "=toString"}}}'}
  inputs: *order
- name: generated define 9
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"+customer": {"phones": {"~[1]": 0, "_[2]": ["=toInteger", -1]}, "~phones": {"*": "=concat(@(1,sku),@(3,id))"}, "new?": {"*": ["=toInteger", -1], "_[0]": "=toString"}}, "_new": {"phones": {"[0]": "=concat(@(1,sku),@(3,id))", "~[0]?": "=concat(@(1,sku),@(3,id))", "_[1]": "=concat(@(1,sku),@(3,id))"}, "*": 0}, "*": {"x": 1}}'}
  inputs: *order
- name: generated define 10
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"+*?": "@(1,n)", "customer?": {"phones": {"*": null, "[0]": ["=toInteger", -1]}}, "_new": ["=toInteger", -1]}'}
  inputs: *order
- name: generated define 11
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"new": {"_[0]": {"~n": "=toString", "~sku": "=concat(@(1,sku),@(3,id))", "sku": {"[1]": 2}}, "~[1]?": {"*?": 0}}}'}
  inputs: *order
- name: generated define 12
  properties: {Jolt Transform: 'Modify - Define', Jolt Specification: '{"tag-a-1": "=size", "_*?": {"name": "=size"}}'}
  inputs: *order
- name: sort needs no spec
  properties: {Jolt Transform: 'Sort'}
  inputs:
    - {content: '{"b": [{"z": 1, "~y": 2, "A": 3}], "é": 1, "a": 2, "10": 0, "9": 0}'}
- name: sort ignores its spec
  properties: {Jolt Transform: 'Sort', Jolt Specification: 'not JSON'}
  inputs:
    - {content: '{"b": 1, "a": 2}'}
- name: others need a spec
- name: values pass through
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@": ""}'}
  inputs:
    - {content: '[1.0, 1e2, 1E-5, 12345678.9, -0.0, -0, 1e999, 0.10000000000000001, 9223372036854775808, "é😀/\u0001\n", {"a": 1, "b": 2, "a": 3}]'}
    - {content: '"text"'}
    - {content: 'null'}
    - {content: "\ufeff{\"a\": /* c */ 1}\r\n"}
    - {content: '{"a": 1} trailing'}
- name: bad JSON
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@": ""}'}
  inputs:
    - {content: ''}
    - {content: '{"a": '}
    - {content: '{''a'': 1}'}
    - {content: '<a/>'}
    - {base64: 'IukiCg=='}
- name: UTF-16
  properties: {Jolt Transform: 'Shift', Jolt Specification: '{"@": ""}'}
  inputs:
    - {base64: '//57ACIAYQAiADoAIgDpACIAfQA='}
- name: pretty print
  properties: {Jolt Transform: 'Sort', Pretty Print: true}
  inputs:
    - {content: '{"b": [1, {"c": []}, [2]], "a": {}}'}
- name: unicode escapes
  properties: {Jolt Transform: 'Sort', Retain Unicode Escape Sequences: true}
  inputs:
    - {content: "{\"é\": \"\\u00e9😀\u007f\"}"}
- name: longest string
  properties: {Jolt Transform: 'Sort', Max String Length: '4 B'}
  inputs:
    - {content: '["1234"]'}
    - {content: '["12345"]'}
- name: from an attribute
  properties: {Jolt Transform: 'Sort', JSON Source: 'ATTRIBUTE', JSON Source Attribute: 'doc'}
  inputs:
    - {attributes: {doc: '{"b": 1, "a": 2}'}, content: 'kept'}
    - {attributes: {doc: ' '}}
    - {attributes: {doc: '{'}}
    - {content: '{}'}
- name: from an attribute, pretty
  properties: {Jolt Transform: 'Sort', JSON Source: 'ATTRIBUTE', JSON Source Attribute: 'doc', Pretty Print: true}
  inputs:
    - {attributes: {doc: '{"b": 1}'}}
- name: the attribute must be named
  properties: {Jolt Transform: 'Sort', JSON Source: 'ATTRIBUTE'}
- name: lines
  properties: {Jolt Transform: 'Sort', JSON Source: 'JSON_LINES'}
  inputs:
    - {content: "{\"b\": 1, \"a\": 2}\r\n\n  \n[1]\r2"}
    - {content: ''}
    - {content: "{\"a\": 1}\n{\n"}
- name: expressions in the spec
  properties: {Jolt Transform: 'Default', Transform Cache Size: 2, Jolt Specification: '{"${key}": "${value:toUpper()}"}'}
  inputs:
    - {attributes: {key: 'a', value: 'x'}, content: '{}'}
    - {attributes: {key: 'b', value: 'y'}, content: '{}'}
    - {attributes: {key: 'c', value: 'z'}, content: '{}'}
    - {attributes: {key: 'a', value: 'x'}, content: '{}'}
    - {attributes: {key: 'a', value: '"'}, content: '{}'}
- name: the spec in an attribute
  properties: {Jolt Specification: '${spec}'}
  inputs:
    - {attributes: {spec: '[{"operation": "sort"}]'}, content: '{"b": 1, "a": 2}'}
    - {content: '{}'}
- name: the spec in a file
  properties: {Jolt Transform: 'Shift', Jolt Specification: '../../tests/conformance/files/shift.json'}
  inputs:
    - {content: '{"id": 1}'}
- name: no cache
  properties: {Jolt Transform: 'Sort', Transform Cache Size: 0}
