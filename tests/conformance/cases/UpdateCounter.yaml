- name: passes FlowFiles on
  properties: {Counter Name: a, Delta: -2}
  inputs: [{content: a}]
- name: not a number
  properties: {Counter Name: a, Delta: '${n}'}
  inputs: [{attributes: {"n": x}}]
