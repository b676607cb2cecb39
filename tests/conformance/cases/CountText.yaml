- name: lines by default
  inputs: [{content: "a\nb"}, {content: "a\n"}, {content: ''}, {content: "\r\n\r\r\n\n"}]
- name: everything
  properties: {Count Non-Empty Lines: true, Count Words: true, Count Characters: true}
  inputs: [{content: &text "well-known  a_b.c\r\n \t\n\u2003 é😀\u2003x\u00a0\r- last"}]
- name: words end at symbols
  properties: {Count Lines: false, Count Words: true, Split Words on Symbols: true, Call Immediate Adjustment: true}
  inputs: [{content: *text}]
- name: another encoding
  properties: {Count Characters: true, Character Encoding: UTF-16}
  inputs: [{base64: //7pAAoAYQDpAA==}]
