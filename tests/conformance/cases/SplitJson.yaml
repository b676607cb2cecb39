- name: splits the root
  properties: {JsonPath Expression: $}
  inputs:
    - {attributes: {shop: north}, content: '[{"id": 1, "tags": ["a", "é"]}, "text", 1.50, null, [1, 2], true]'}
    - {content: '[]'}
    - {content: '{"a": 1}'}
    - {content: '[1, 2'}
- name: splits what a filter selects
  properties: {JsonPath Expression: '$.orders[?(@.total > 10)].id'}
  inputs:
    - {content: '{"orders": [{"id": "a", "total": 5}, {"id": "b", "total": 11}, {"id": "c", "total": 10.5}]}'}
    - {content: '{"other": []}'}
- name: splits the members of an object
  properties: {JsonPath Expression: $.*}
  inputs: [{content: '{"a": {"x": 1}, "b": 2}'}]
- name: null as a word
  properties: {JsonPath Expression: $.a, Null Value Representation: "the string 'null'"}
  inputs: [{content: '{"a": [null, ""]}'}, {content: '{"a": null}'}]
- name: limits strings
  properties: {JsonPath Expression: $, Max String Length: 4 B}
  inputs: [{content: '["four"]'}, {content: '["seven"]'}]
- name: an invalid path
  properties: {JsonPath Expression: '$.a..'}
