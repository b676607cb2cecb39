- name: retain a list
  properties: {Filtered Attributes: 'id, filename,,path'}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: remove a list
  properties: {Filter Mode: Remove, Filtered Attributes: '${which},uuid'}
  inputs: [{attributes: {which: 'a,b', a: '1', c: '2'}}]
- name: Retain by pattern
  properties:
    Filter Mode: Retain
    Attribute Matching Strategy: Use regular expression
    Filtered Attributes Pattern: i.|path|filename
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: Remove by pattern
  properties:
    Filter Mode: Remove
    Attribute Matching Strategy: Use regular expression
    Filtered Attributes Pattern: .i.*y|mime
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
- name: a list is required
