- name: a list with the core
  properties: {Attribute List: 'id, city,missing,empty'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: null and schema
  properties:
    Attribute List: id,missing,empty,path
    Null Value: true
    Include Schema: true
    Include Core Attributes: false
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: quoted names
  properties:
    Attribute List: '"a,b","c""d",${more}'
    Include Schema: true
    Include Core Attributes: false
    Destination: flowfile-content
  inputs: [{attributes: {'a,b': "1\n2", c"d: '3', more: more}}]
- name: a pattern
  properties: {Attribute List: id, Attributes Regular Expression: '${p}', Include Core Attributes: false}
  inputs: [{attributes: {p: c.*|path, city: x, id: '1'}}]
- name: all
  # The test framework puts the core attributes first, where the real one keeps them in a hash map.
  weir: {without: [CSVData, CSVSchema]}
  properties: {Include Schema: true}
  inputs: [{attributes: {id: '7'}}]
- name: all but the core
  properties: {Include Core Attributes: false, Include Schema: true}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
