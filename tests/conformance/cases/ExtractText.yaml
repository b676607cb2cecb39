- name: groups
  properties: {pair: '(\w+)=(\d+)(x)?', plain: '\d+', none: (z), empty: '(y*)'}
  inputs: [{content: &pairs 'a=1, b=22x, c=333'}, {content: nothing here}, {content: ''}]
- name: without group zero
  properties: {pair: '(\w+)=(\d+)', Include Capture Group 0: false}
  inputs: [{content: *pairs}]
- name: repeating
  properties: {pair: '(\w+)=(\d+)(x)?', plain: '\d+', Enable Repeating Capture Group: true}
  inputs: [{content: *pairs}]
- name: named groups
  properties: {pair: '(?<key>\w+)=(?<value>\d+)', plain: '\d+', Enable Named Groups: true, Maximum Capture Group Length: 2}
  inputs: [{content: abc=123}]
- name: repeating named groups
  properties:
    {pair: '(?<key>\w+)=\d+(?<x>x)?', Enable Named Groups: true, Enable Repeating Capture Group: true, Include Capture Group 0: false}
  inputs: [{content: *pairs}]
- name: limits
  properties: {all: (.*), Maximum Buffer Size: 6 B, last: (.)$, Maximum Capture Group Length: 3}
  inputs: [{content: aébcdefg}]
- name: ASCII letter case
  properties: {a: (hello), b: (É), Enable Case-insensitive Matching: true}
  inputs: [{content: HELLO é}]
- name: Unicode letter case
  properties: {b: (É), Enable Case-insensitive Matching: true, Enable Unicode-aware Case Folding: true}
  inputs: [{content: é}]
- name: comments
  properties: {a: "( \\d + ) # digits", Permit Whitespace and Comments in Pattern: true}
  inputs: [{content: *pairs}]
- name: dot matches line ends
  properties: {a: a(.*), Enable DOTALL Mode: true}
  inputs: [{content: "ab\nc"}]
- name: multiline
  properties: {a: '^(c.*)$', Enable Multiline Mode: true}
  inputs: [{content: "ab\r\ncd\r\ne"}]
- name: Unix lines
  properties: {a: a(.*), Enable Unix Lines Mode: true}
  inputs: [{content: "ab\r\ncd"}]
- name: literal
  properties: {a: (a.), Enable Literal Parsing of the Pattern: true}
  inputs: [{content: x(a.)}, {content: ab}]
- name: Unicode classes
  properties: {a: (\w+), Enable Unicode Predefined Character Classes: true}
  inputs: [{content: Größe 3}]
- name: canonical equivalence
  properties: {a: (café), b: "(e\u0301+)", c: '([àé])', Enable Canonical Equivalence: true}
  inputs: [{content: "cafe\u0301"}, {content: café}, {content: cafe}]
- name: another character set
  properties: {a: (é.), Character Set: windows-1252}
  inputs: [{base64: 6YA=}]
- name: a group is needed without group zero
  properties: {a: x, Include Capture Group 0: false}
- name: named groups need names
  properties: {a: '(?<x>a)(b)', Enable Named Groups: true}
- name: an invalid pattern
  properties: {a: '[a'}
