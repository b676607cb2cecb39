- name: by name
  properties: {big: '${n:gt(5)}', even: '${n:mod(2):equals(0)}'}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
- name: all
  properties: {Routing Strategy: Route to 'matched' if all match, big: '${n:gt(5)}', even: '${n:mod(2):equals(0)}'}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
- name: any
  properties: {Routing Strategy: Route to 'matched' if any matches, big: '${n:gt(5)}', even: '${n:mod(2):equals(0)}'}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
- name: no conditions
  inputs: [{content: a}]
- name: all of no conditions
  properties: {Routing Strategy: Route to 'matched' if all match}
  inputs: [{content: a}]
- name: not a boolean
  properties: {a: '${n}'}
- name: plain text
  properties: {a: 'true'}
- name: cannot be worked out
  properties: {a: '${n:divide(0):gt(1)}'}
  inputs: [{attributes: {"n": '1'}}]
