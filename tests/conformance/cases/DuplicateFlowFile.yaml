- name: copies
  properties: {Number of Copies: 2}
  inputs: [{attributes: {shop: north}, content: a}]
- name: from an attribute
  properties: {Number of Copies: '${n}'}
  inputs:
    - {attributes: {"n": '0'}, content: a}
    - {attributes: {"n": '1'}, content: b}
    - {attributes: {"n": '-1'}, content: c}
- name: not a number
  properties: {Number of Copies: '${n}'}
  inputs: [{attributes: {"n": x}, content: a}]
