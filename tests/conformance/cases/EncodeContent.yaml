- name: to base64
  properties: {Mode: Encode, Encoding: base64}
  inputs: [{content: ''}, {content: a}, {content: ab}, {content: order}, {base64: +/8A}]
- name: to base32
  properties: {Mode: Encode, Encoding: base32}
  inputs: [{content: ''}, {content: a}, {content: ab}, {content: order}, {base64: +/8A}]
- name: to hex
  properties: {Mode: Encode, Encoding: hex}
  inputs: [{content: ''}, {content: a}, {content: ab}, {content: order}, {base64: +/8A}]
- name: base64 in lines
  properties: {Mode: Encode, Encoding: base64, Line Output Mode: Multiple Lines, Encoded Line Length: '${n}'}
  inputs:
    - {attributes: {"n": '8'}, content: fifteen letters}
    - {attributes: {"n": '10'}, content: fifteen letters}
    - {attributes: {"n": '20'}, content: fifteen letters}
    - {attributes: {"n": '3'}, content: fifteen letters}
    - {attributes: {"n": '8'}}
- name: base32 in lines
  properties: {Mode: Encode, Encoding: base32, Line Output Mode: Multiple Lines, Encoded Line Length: '${n}'}
  inputs:
    - {attributes: {"n": '8'}, content: fifteen letters}
    - {attributes: {"n": '10'}, content: fifteen letters}
    - {attributes: {"n": '20'}, content: fifteen letters}
    - {attributes: {"n": '3'}, content: fifteen letters}
    - {attributes: {"n": '8'}}
- name: from base64
  properties: {Mode: Decode, Encoding: base64}
  inputs:
    - {content: b3JkZXI=}
    - {content: "b3Jk\r\nZXI=\n"}
    - {content: b3JkZXI}
    - {content: -_8}
    - {content: +/8=}
    - {content: ''}
    - {content: b3J*}
- name: from base32
  properties: {Mode: Decode, Encoding: base32}
  inputs: [{content: N5ZGIZLS}, {content: "MFRA====\n"}, {content: MFRA}, {content: mfra}, {content: MF1A}]
- name: from hex
  properties: {Mode: Decode, Encoding: hex}
  inputs: [{content: 6f6B}, {content: 6f6}, {content: zz}, {content: "6f\n"}]
- name: joined base64
  properties: {Mode: Decode, Encoding: base64}
  inputs: [{content: YQ==Yg==}, {content: YWJjZ}]
  weir: {contents: {success: [ab], failure: [YWJjZ]}}
