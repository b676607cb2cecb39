- name: both ends
  properties: {Start Offset: 1 B, End Offset: '${n} B'}
  inputs:
    - {attributes: {"n": '2'}, content: abcdef}
    - {attributes: {"n": '5'}, content: abcdef}
    - {attributes: {"n": '9'}, content: abcdef}
- name: nothing
  inputs: [{content: abc}]
- name: all
  properties: {Remove All Content: true, Start Offset: 1 B}
  inputs: [{content: abc}]
- name: not a size
  properties: {Start Offset: '${n}'}
  inputs: [{attributes: {"n": x}, content: a}]
