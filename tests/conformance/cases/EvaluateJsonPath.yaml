- name: scalars become attributes
  properties:
    Destination: flowfile-attribute
    text: $.text
    whole: $.whole
    large: $.large
    price: $.price
    tiny: $.tiny
    flag: $.flag
    nothing: $.nothing
    missing: $.no.such
    nested: $.items[1]['unit price']
    count: $.items.length()
  inputs:
    - content: &order |
        {"text": "caf\u00e9 \"x\"\n", "whole": -12, "large": 123456789012345678901234567890, "price": 10.50,
         "tiny": 0.00001, "flag": true, "nothing": null, "items": [{"sku": "a"}, {"sku": "b", "unit price": 2e3}]}
    - {content: '[1, 2]'}
    - {content: '"just text"'}
    - {content: '{"text": "first", "text": "last"} {"text": "ignored"}'}
    - {base64: eyJ0ZXh0IjoiY2Fm6SJ9}
- name: invalid documents fail
  properties: {Destination: flowfile-attribute, a: $.a}
  inputs:
    - {content: ''}
    - {content: 'null'}
    - {content: '{"a": 1'}
    - {content: '{"a": 1,}'}
    - {content: "{'a': 1}"}
    - {content: '{"a": 1, "b": [01]}'}
    - {content: "{\"a\": \"line\nbreak\"}"}
    - {content: '{"a": NaN}'}
- name: an array is no scalar
  properties: {Destination: flowfile-attribute, a: $.whole, skus: '$.items[*].sku'}
  inputs: [{content: *order}]
- name: return type json allows containers in attributes
  properties: {Destination: flowfile-attribute, Return Type: json, skus: '$.items[*].sku', items: $.items, text: $.text, none: '$..x'}
  inputs: [{content: *order}]
- name: skips what is not found
  properties: {Destination: flowfile-attribute, Path Not Found Behavior: skip, kept: $.kept, whole: $.whole, nothing: $.nothing}
  inputs: [{attributes: {kept: old}, content: *order}]
- name: warns of what is not found
  properties: {Destination: flowfile-attribute, Path Not Found Behavior: warn, kept: $.kept}
  inputs: [{attributes: {kept: old}, content: *order}]
- name: null as a word
  properties: {Destination: flowfile-attribute, Null Value Representation: "the string 'null'", nothing: $.nothing, missing: $.x}
  inputs: [{content: *order}]
- name: replaces the content
  properties: {result: $.items}
  inputs: [{content: *order}, {content: '{}'}, {content: '{"items": "plain"}'}, {content: '{"items": null}'}]
- name: scalar content
  properties: {Return Type: scalar, result: $.items}
  inputs: [{content: *order}, {content: '{"items": 1.0E10}'}]
- name: limits strings
  properties: {Destination: flowfile-attribute, Max String Length: 10 B, a: $.a}
  inputs: [{content: '{"a": "ten chars."}'}, {content: '{"a": 1, "b": "eleven chars"}'}]
- name: no paths
  properties: {Destination: flowfile-attribute}
  inputs: [{content: '{}'}]
- name: content takes one path
  properties: {a: $.a, b: $.b}
- name: an invalid path
  properties: {a: '$.a b'}
