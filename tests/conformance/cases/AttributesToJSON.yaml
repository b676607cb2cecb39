- name: all but the core
  properties: {Include Core Attributes: false}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list of 1
  properties: {Attributes List: id}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list of 2
  properties: {Attributes List: 'id, city'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list of 3
  properties: {Attributes List: 'id,city,missing'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list of 4
  properties: {Attributes List: 'id,city,empty,missing'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list of 7
  properties: {Attributes List: 'path,id,city,empty,missing,filename,uuid'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: 'null'
  properties: {Attributes List: 'missing,empty', Null Value: true}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a pattern and a list
  properties: {Attributes List: id, Attributes Regular Expression: c.*|path, Include Core Attributes: false}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: content
  properties: {Attributes List: 'id,city', Destination: flowfile-content}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: pretty and nested
  properties:
    Attributes List: j,k
    Destination: flowfile-content
    Pretty Print: true
    JSON Handling Strategy: Nested
  inputs: [{attributes: {j: ' {"b":[1,2.50,{}],"a":null}', k: '[x'}}, {attributes: {j: '{bad}'}}]
- name: escaped
  properties: {Attributes List: j}
  inputs: [{attributes: {j: "{\"a\":\"é\n\"}"}}]
- name: all
  # The test framework puts the core attributes first, where the real one keeps them in a hash map.
  weir: {without: [JSONAttributes]}
  inputs: [{attributes: {id: '7'}}]
