- name: sizes
  properties: {Segment Size: 3 B}
  inputs: [{content: abcdefg}, {content: abcdef}, {content: abc}, {content: a}, {content: ''}]
- name: size from an attribute
  properties: {Segment Size: '${n} B'}
  inputs: [{attributes: {"n": '2'}, content: abcde}]
- name: bad size
  properties: {Segment Size: '${n}'}
  inputs: [{attributes: {"n": x}, content: abcde}]
