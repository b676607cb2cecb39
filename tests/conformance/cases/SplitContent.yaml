- name: text
  properties: {Byte Sequence Format: Text, Byte Sequence: --}
  inputs: [{content: a--b--c}, {content: --a----b--}, {content: abc}, {content: ''}, {content: --}, {content: a---b}]
- name: kept, Trailing
  properties:
    Byte Sequence Format: Text
    Byte Sequence: --
    Keep Byte Sequence: true
    Byte Sequence Location: Trailing
  inputs: [{content: a--b--c}, {content: --a----b--}, {content: abc}, {content: ''}, {content: --}, {content: a---b}]
- name: kept, Leading
  properties:
    Byte Sequence Format: Text
    Byte Sequence: --
    Keep Byte Sequence: true
    Byte Sequence Location: Leading
  inputs: [{content: a--b--c}, {content: --a----b--}, {content: abc}, {content: ''}, {content: --}, {content: a---b}]
- name: hexadecimal
  properties: {Byte Sequence: 00fF}
  inputs: [{base64: YQD/YgA=}]
- name: not hexadecimal
  properties: {Byte Sequence: abc}
