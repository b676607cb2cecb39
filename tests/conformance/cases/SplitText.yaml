- name: 1 lines, trimmed
  properties: {Line Split Count: 1, Remove Trailing Newlines: true}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: 1 lines, untrimmed
  properties: {Line Split Count: 1, Remove Trailing Newlines: false}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: 2 lines, trimmed
  properties: {Line Split Count: 2, Remove Trailing Newlines: true}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: 2 lines, untrimmed
  properties: {Line Split Count: 2, Remove Trailing Newlines: false}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: 3 lines, trimmed
  properties: {Line Split Count: 3, Remove Trailing Newlines: true}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: 3 lines, untrimmed
  properties: {Line Split Count: 3, Remove Trailing Newlines: false}
  inputs:
    - {content: "a\nb\nc\nd\ne"}
    - {content: "a\r\nb\r\nc\r\n"}
    - {content: "a\rb\rc\r"}
    - {content: "\n\na\n\n\nb\n\n"}
    - {content: ''}
    - {content: "\n"}
    - {content: "\uFEFFé\nü\n"}
- name: by size
  properties: {Line Split Count: 0, Maximum Fragment Size: 5 B}
  inputs:
    - {content: "a\nb\nc\nd\ne\n"}
    - {content: "longer line\na\nb\nanother long one\nc"}
    - {content: "aaa\nbbb\nccc\n"}
- name: by size and lines
  properties: {Line Split Count: 2, Maximum Fragment Size: 7 B, Remove Trailing Newlines: false}
  inputs: [{content: "a\nb\nc\nddddd\ne\nf\ng\n"}]
- name: header lines, trimmed
  properties: {Line Split Count: 2, Header Line Count: 2, Remove Trailing Newlines: true}
  inputs:
    - {content: "h\ni\na\nb\nc\n"}
    - {content: "h\r\ni\r\na\r\n"}
    - {content: "h\ni\na\nb\n\n\n"}
    - {content: "h\n"}
    - {content: ''}
- name: header lines, untrimmed
  properties: {Line Split Count: 2, Header Line Count: 2, Remove Trailing Newlines: false}
  inputs:
    - {content: "h\ni\na\nb\nc\n"}
    - {content: "h\r\ni\r\na\r\n"}
    - {content: "h\ni\na\nb\n\n\n"}
    - {content: "h\n"}
    - {content: ''}
- name: only a header
  properties: {Line Split Count: 1, Header Line Count: 1}
  inputs: [{content: "h\n"}, {content: h}]
  weir: {without: [fragment.count]}
- name: header and size
  properties: {Line Split Count: 0, Header Line Count: 1, Maximum Fragment Size: 6 B}
  inputs: [{content: "h\na\nb\nc\nd\n"}, {content: "too long a header\na\n"}]
- name: header marker
  properties: {Line Split Count: 2, Header Line Marker Characters: '#'}
  inputs: [{content: "#h\n#i\na\nb\nc\n"}, {content: "#h\na"}]
- name: header marker with one line to a split
  properties: {Line Split Count: 1, Header Line Marker Characters: '#'}
  inputs: [{content: "#h\na\nb\nc\n"}]
- name: header count overrules the marker
  properties: {Line Split Count: 1, Header Line Count: 1, Header Line Marker Characters: '#'}
  inputs: [{content: "#h\n#i\na\n"}]
- name: a marker that no line has
  properties: {Line Split Count: 1, Header Line Marker Characters: '#'}
  inputs: [{content: "first\nb\nc\n"}]
  weir: {contents: {splits: [first, b, c]}}
- name: mixed line ends lose no text
  properties: {Line Split Count: 2}
  inputs: [{content: "a\n\r\n"}]
  weir: {contents: {splits: [a]}}
- name: no limit at all
  properties: {Line Split Count: 0}
- name: negative count
  properties: {Line Split Count: -1}
