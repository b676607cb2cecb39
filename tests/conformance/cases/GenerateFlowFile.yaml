- name: empty
- name: text
  properties:
    Custom Text: é${literal(1):plus(1)}
    Batch Size: 2
    Mime Type: text/plain
    shop: ${literal('north')}
- name: character set
  properties: {Custom Text: é, Character Set: UTF-16LE}
- name: random
  properties: {File Size: 1 KB, Data Format: Binary, Unique FlowFiles: true}
  ignore: [content]
- name: text is not unique
  properties: {Custom Text: a, Unique FlowFiles: true}
- name: text is not binary
  properties: {Custom Text: a, Data Format: Binary}
