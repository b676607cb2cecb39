- name: from attributes
  properties: {Input Character Set: '${from}', Output Character Set: '${to}'}
  inputs:
    - {attributes: {from: UTF-8, to: ISO-8859-1}, content: café € 😀}
    - {attributes: {from: UTF-8, to: UTF-16}, content: café 😀}
    - {attributes: {from: UTF-8, to: UTF-16}, content: ''}
    - {attributes: {from: UTF-8, to: UTF-16LE}, base64: 77u/aWQ=}
    - {attributes: {from: UTF-8, to: IBM037}, content: "Ab €\n"}
    - {attributes: {from: UTF-8, to: Shift_JIS}, content: 日本語}
    - {attributes: {from: UTF-8, to: UTF-8}, base64: Yf9i77+9ww==}
    - {attributes: {from: ISO-8859-1, to: UTF-8}, base64: 6YCB}
    - {attributes: {from: windows-1252, to: UTF-8}, base64: 6YCB}
    - {attributes: {from: UTF-16, to: UTF-8}, base64: //7pAAoAYQDpAA==}
- name: an unknown character set
  properties: {Input Character Set: UTF-9, Output Character Set: UTF-8}
