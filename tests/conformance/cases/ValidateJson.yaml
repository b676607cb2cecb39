- name: an order
  properties: {JSON Schema: '{"type": "object", "required": ["id", "kind"], "properties": {"id": {"type": "integer", "minimum": 1}, "items": {"type": "array", "items": {"$ref": "#/$defs/item"}}}, "$defs": {"item": {"type": "string"}}}'}
  inputs:
    - {content: '{"id": 1, "kind": 0}'}
    - {content: '{"id": 0, "kind": 0}'}
    - {content: '{"id": "1", "kind": 0}'}
    - {content: '{"id": 1}'}
    - {content: '{"id": 1.0, "kind": 0, "items": ["a", 2]}'}
    - {content: '[]'}
    - {content: '{"items": [1, null], "id": -1.5}'}
- name: types
  properties: {JSON Schema: '{"type": ["string", "null"]}'}
  inputs:
    - {content: 'null'}
    - {content: '1.5'}
- name: enum
  properties: {JSON Schema: '{"enum": ["a", 1, null]}'}
  inputs:
    - {content: '1.0'}
    - {content: '"b"'}
- name: const
  properties: {JSON Schema: '{"const": "a"}'}
  inputs:
    - {content: '"a"'}
    - {content: '"b"'}
- name: lengths
  properties: {JSON Schema: '{"minLength": 2, "maxLength": 3}'}
  inputs:
    - {content: '"😀😀"'}
    - {content: '"a"'}
    - {content: '"abcd"'}
- name: pattern
  properties: {JSON Schema: '{"pattern": "^[a-c]\\d+$"}'}
  inputs:
    - {content: '"a1"'}
    - {content: '"d"'}
- name: bounds
  properties: {JSON Schema: '{"maximum": 5.5, "exclusiveMinimum": 0}'}
  inputs:
    - {content: '0'}
    - {content: '6'}
- name: more bounds
  properties: {JSON Schema: '{"exclusiveMaximum": 5, "multipleOf": 0.1}'}
  inputs:
    - {content: '0.3'}
    - {content: '5'}
    - {content: '0.35'}
- name: array sizes
  properties: {JSON Schema: '{"minItems": 1, "maxItems": 2, "uniqueItems": true}'}
  inputs:
    - {content: '[]'}
    - {content: '[1, 2, 3]'}
    - {content: '[1, 1]'}
- name: contains
  properties: {JSON Schema: '{"contains": {"type": "string"}}'}
  inputs:
    - {content: '[1, "a"]'}
    - {content: '[1]'}
- name: object sizes
  properties: {JSON Schema: '{"minProperties": 1, "maxProperties": 1}'}
  inputs:
    - {content: '{}'}
    - {content: '{"a": 1, "b": 2}'}
- name: additional properties
  properties: {JSON Schema: '{"properties": {"a": true}, "additionalProperties": false}'}
  inputs:
    - {content: '{"a": 1}'}
    - {content: '{"b": 1, "c/d": 2}'}
- name: tuples
  properties: {JSON Schema: '{"prefixItems": [{"type": "integer"}], "items": false}'}
  inputs:
    - {content: '[1]'}
    - {content: '["a"]'}
    - {content: '[1, 2]'}
- name: a false schema
  properties: {JSON Schema: '{"properties": {"a": false}}'}
  inputs:
    - {content: '{"a": 1}'}
- name: not
  properties: {JSON Schema: '{"not": {"type": "string"}}'}
  inputs:
    - {content: '1'}
    - {content: '"a"'}
- name: any of
  properties: {JSON Schema: '{"anyOf": [{"type": "string"}, {"minimum": 2}]}'}
  inputs:
    - {content: '2'}
    - {content: '1'}
- name: one of
  properties: {JSON Schema: '{"oneOf": [{"type": "integer"}, {"minimum": 2}]}'}
  inputs:
    - {content: '1'}
    - {content: '2'}
    - {content: '1.5'}
- name: all of
  properties: {JSON Schema: '{"allOf": [{"type": "integer"}, {"minimum": 2}]}'}
  inputs:
    - {content: '1.5'}
- name: conditions
  properties: {JSON Schema: '{"if": {"required": ["a"]}, "then": {"required": ["b"]}}'}
  inputs:
    - {content: '{}'}
    - {content: '{"a": 1}'}
- name: dependent
  properties: {JSON Schema: '{"dependentRequired": {"a": ["b"]}}'}
  inputs:
    - {content: '{"a": 1}'}
- name: names
  properties: {JSON Schema: '{"propertyNames": {"maxLength": 1}}'}
  inputs:
    - {content: '{"ab": 1}'}
- name: unevaluated
  properties: {JSON Schema: '{"allOf": [{"properties": {"a": true}}], "unevaluatedProperties": false}'}
  inputs:
    - {content: '{"a": 1}'}
    - {content: '{"b": 1}'}
- name: DRAFT_4
  properties: {JSON Schema: '{"properties": {"c": {"const": 1}, "f": {"format": "date-time"}, "i": {"if": {"type": "string"}, "then": {"minLength": 2}}, "p": {"prefixItems": [{"type": "string"}]}, "n": {"type": "integer"}}}', JSON Schema Version: 'DRAFT_4'}
  inputs:
    - {content: '{"c": 2}'}
    - {content: '{"f": "today"}'}
    - {content: '{"i": "a"}'}
    - {content: '{"p": [1]}'}
    - {content: '{"n": 1.0}'}
- name: DRAFT_6
  properties: {JSON Schema: '{"properties": {"c": {"const": 1}, "f": {"format": "date-time"}, "i": {"if": {"type": "string"}, "then": {"minLength": 2}}, "p": {"prefixItems": [{"type": "string"}]}, "n": {"type": "integer"}}}', JSON Schema Version: 'DRAFT_6'}
  inputs:
    - {content: '{"c": 2}'}
    - {content: '{"f": "today"}'}
    - {content: '{"i": "a"}'}
    - {content: '{"p": [1]}'}
    - {content: '{"n": 1.0}'}
- name: DRAFT_7
  properties: {JSON Schema: '{"properties": {"c": {"const": 1}, "f": {"format": "date-time"}, "i": {"if": {"type": "string"}, "then": {"minLength": 2}}, "p": {"prefixItems": [{"type": "string"}]}, "n": {"type": "integer"}}}', JSON Schema Version: 'DRAFT_7'}
  inputs:
    - {content: '{"c": 2}'}
    - {content: '{"f": "today"}'}
    - {content: '{"i": "a"}'}
    - {content: '{"p": [1]}'}
    - {content: '{"n": 1.0}'}
- name: DRAFT_2019_09
  properties: {JSON Schema: '{"properties": {"c": {"const": 1}, "f": {"format": "date-time"}, "i": {"if": {"type": "string"}, "then": {"minLength": 2}}, "p": {"prefixItems": [{"type": "string"}]}, "n": {"type": "integer"}}}', JSON Schema Version: 'DRAFT_2019_09'}
  inputs:
    - {content: '{"c": 2}'}
    - {content: '{"f": "today"}'}
    - {content: '{"i": "a"}'}
    - {content: '{"p": [1]}'}
    - {content: '{"n": 1.0}'}
- name: DRAFT_2020_12
  properties: {JSON Schema: '{"properties": {"c": {"const": 1}, "f": {"format": "date-time"}, "i": {"if": {"type": "string"}, "then": {"minLength": 2}}, "p": {"prefixItems": [{"type": "string"}]}, "n": {"type": "integer"}}}', JSON Schema Version: 'DRAFT_2020_12'}
  inputs:
    - {content: '{"c": 2}'}
    - {content: '{"f": "today"}'}
    - {content: '{"i": "a"}'}
    - {content: '{"p": [1]}'}
    - {content: '{"n": 1.0}'}
- name: the schema names its draft
  properties: {JSON Schema: '{"$schema": "http://json-schema.org/draft-04/schema#", "maximum": 5, "exclusiveMaximum": true}'}
  inputs:
    - {content: '4'}
    - {content: '5'}
- name: documents
  properties: {JSON Schema: '{"type": "object"}'}
  inputs:
    - {content: '{/* c */}'}
    - {content: "\ufeff{}\r\n"}
    - {content: "{}\n[]"}
    - {content: '{'}
    - {content: '<a/>'}
    - {content: ''}
- name: lines
  properties: {JSON Schema: '{"type": "object"}', Input Format: 'JSON Lines'}
  inputs:
    - {content: "{}\r\n\n{}\n"}
    - {content: "{}\n\n[]\n1"}
    - {content: "{}\n{"}
    - {content: ''}
- name: longest string
  properties: {JSON Schema: '{}', Max String Length: '4 B'}
  inputs:
    - {content: '"1234"'}
    - {content: '"12345"'}
- name: the schema in a file
  properties: {JSON Schema: '../../tests/conformance/files/schema.json'}
  inputs:
    - {content: '{"id": 1}'}
    - {content: '{}'}
- name: no schema
- name: a registry
  properties: {Schema Access Strategy: 'SCHEMA_NAME_PROPERTY', JSON Schema Registry: 'schemas'}
  services: [{name: schemas, type: StandardJsonSchemaRegistry, properties: {JSON Schema Version: DRAFT_7, text: '{"type": "string"}', day: '{"format": "date"}'}}]
  inputs:
    - {attributes: {'schema.name': 'text'}, content: '"a"'}
    - {attributes: {'schema.name': 'day'}, content: '"a"'}
    - {attributes: {'schema.name': 'other'}, content: '"a"'}
- name: a fixed name
  properties: {Schema Access Strategy: 'SCHEMA_NAME_PROPERTY', JSON Schema Registry: 'schemas', Schema Name: 'text'}
  services: [{name: schemas, type: StandardJsonSchemaRegistry, properties: {JSON Schema Version: DRAFT_7, text: '{"type": "string"}', day: '{"format": "date"}'}}]
  inputs:
    - {content: '1'}
- name: no registry
  properties: {Schema Access Strategy: 'SCHEMA_NAME_PROPERTY'}
