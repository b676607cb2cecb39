- name: common attributes
  inputs:
    - {attributes: {a: '1', b: '1', c: '1', mime.type: a/b, path: in/}, content: '1'}
    - {attributes: {a: '1', b: '2', d: '1', mime.type: a/b, path: in/}, content: '2'}
    - {attributes: {a: '1', b: '1', c: '1', path: in/}, content: '3'}
  ignore: [merge.bin.age, filename]
- name: unique attributes
  properties: {Attribute Strategy: Keep All Unique Attributes}
  inputs:
    - {attributes: {a: '1', b: '1', c: '1', mime.type: a/b, path: in/}, content: '1'}
    - {attributes: {a: '1', b: '2', d: '1', mime.type: a/b, path: in/}, content: '2'}
    - {attributes: {a: '1', b: '1', c: '1', path: in/}, content: '3'}
  ignore: [merge.bin.age, filename]
- name: a shared media type
  inputs:
    - {attributes: {a: '1', b: '1', c: '1', mime.type: a/b, path: in/}, content: '1'}
    - {attributes: {a: '1', b: '2', d: '1', mime.type: a/b, path: in/}, content: '2'}
  ignore: [merge.bin.age, filename]
- name: one alone keeps its name
  inputs: [{content: a}]
  ignore: [merge.bin.age]
- name: delimiters
  properties: {Delimiter Strategy: Text, Header: '${a}[', Footer: "]\n", Demarcator: é}
  inputs:
    - {attributes: {a: '1', b: '1', c: '1', mime.type: a/b, path: in/}, content: '1'}
    - {attributes: {a: '1', b: '2', d: '1', mime.type: a/b, path: in/}, content: '2'}
    - {attributes: {a: '1', b: '1', c: '1', path: in/}, content: '3'}
  ignore: [merge.bin.age, filename]
- name: delimiters that are not used
  properties: {Header: '['}
  inputs: [{content: a}, {content: b}]
  ignore: [merge.bin.age, filename]
- name: entries
  properties: {Minimum Number of Entries: 2, Maximum Number of Entries: 3}
  inputs: [{content: a}, {content: b}, {content: c}, {content: d}, {content: e}, {content: f}, {content: g}]
  ignore: [merge.bin.age, filename]
- name: the rest is enough
  properties: {Maximum Number of Entries: 2}
  inputs: [{content: a}, {content: b}, {content: c}]
  ignore: [merge.bin.age, filename]
- name: sizes
  properties: {Minimum Group Size: 3 B, Maximum Group Size: 4 B}
  inputs: [{content: aa}, {content: bbb}, {content: cc}, {content: ddddd}, {content: e}]
  ignore: [merge.bin.age, filename]
  weir: {anyOrder: true}
- name: too little
  properties: {Minimum Group Size: 3 B}
  inputs: [{content: a}, {content: b}]
  ignore: [merge.bin.age, filename]
- name: age
  properties: {Minimum Number of Entries: 5, Max Bin Age: 1 sec}
  inputs: [{content: a}, {content: b}]
  ignore: [merge.bin.age, filename]
  waitMillis: 1100
- name: correlation
  properties: {Correlation Attribute Name: '${by}'}
  inputs:
    - {attributes: {by: k, k: '1'}, content: a}
    - {attributes: {by: k, k: '2'}, content: b}
    - {attributes: {by: k, k: '1'}, content: c}
    - {attributes: {by: k}, content: d}
    - {attributes: {by: k}, content: e}
  ignore: [merge.bin.age, filename]
  weir: {anyOrder: true}
- name: too many bins
  properties: {Correlation Attribute Name: k, Minimum Number of Entries: 5, Maximum Number of Bins: 2}
  inputs:
    - {attributes: {k: '1'}, content: a}
    - {attributes: {k: '2'}, content: b}
    - {attributes: {k: '1'}, content: c}
    - {attributes: {k: '3'}, content: d}
  ignore: [merge.bin.age, filename]
- name: termination, Last in Bin
  properties:
    Bin Termination Check: ${end:equals(1)}
    FlowFile Insertion Strategy: Last in Bin
    Minimum Number of Entries: 9
  inputs:
    - {attributes: {end: '0'}, content: a}
    - {attributes: {end: '0'}, content: b}
    - {attributes: {end: '1'}, content: c}
    - {attributes: {end: '0'}, content: d}
    - {attributes: {end: '1'}, content: e}
    - {attributes: {end: '0'}, content: f}
  ignore: [merge.bin.age, filename]
- name: termination, First in New Bin
  properties:
    Bin Termination Check: ${end:equals(1)}
    FlowFile Insertion Strategy: First in New Bin
    Minimum Number of Entries: 9
  inputs:
    - {attributes: {end: '0'}, content: a}
    - {attributes: {end: '0'}, content: b}
    - {attributes: {end: '1'}, content: c}
    - {attributes: {end: '0'}, content: d}
    - {attributes: {end: '1'}, content: e}
    - {attributes: {end: '0'}, content: f}
  ignore: [merge.bin.age, filename]
- name: termination, Isolated
  properties:
    Bin Termination Check: ${end:equals(1)}
    FlowFile Insertion Strategy: Isolated
    Minimum Number of Entries: 9
  inputs:
    - {attributes: {end: '0'}, content: a}
    - {attributes: {end: '0'}, content: b}
    - {attributes: {end: '1'}, content: c}
    - {attributes: {end: '0'}, content: d}
    - {attributes: {end: '1'}, content: e}
    - {attributes: {end: '0'}, content: f}
  ignore: [merge.bin.age, filename]
- name: defragment
  properties: {Merge Strategy: Defragment}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '10', segment.original.filename: whole}, content: c}
    - {attributes: {fragment.identifier: "y", fragment.index: '0', fragment.count: '1', segment.original.filename: whole}, content: z}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: v, fragment.index: '0', fragment.count: '2', segment.original.filename: whole}, content: w}
    - {attributes: {fragment.identifier: x, fragment.index: '9', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age]
  weir: {anyOrder: true}
- name: a missing fragment
  properties: {Merge Strategy: Defragment, Max Bin Age: 1 sec}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, filename]
  waitMillis: 1100
- name: a repeated fragment
  properties: {Merge Strategy: Defragment}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '2', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '2', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '2', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age]
- name: fragments that disagree
  properties: {Merge Strategy: Defragment}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '2', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, filename]
- name: fragments without an index
  properties: {Merge Strategy: Defragment}
  inputs:
    - {attributes: {fragment.count: '1'}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: x, fragment.count: '1', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, filename]
  weir: {anyOrder: true}
- name: TAR
  properties: {Merge Format: TAR}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, content]
- name: FlowFile Stream, v3
  properties: {Merge Format: 'FlowFile Stream, v3'}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, content]
- name: FlowFile Stream, v2
  properties: {Merge Format: 'FlowFile Stream, v2'}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, content]
- name: FlowFile Tar, v1
  properties: {Merge Format: 'FlowFile Tar, v1'}
  inputs:
    - {attributes: {fragment.identifier: x, fragment.index: '1', fragment.count: '3', segment.original.filename: whole}, content: a}
    - {attributes: {fragment.identifier: x, fragment.index: '2', fragment.count: '3', segment.original.filename: whole}, content: b}
  ignore: [merge.bin.age, content]
- name: ZIP with a repeated name
  properties: {Merge Format: ZIP, Keep Path: true, Compression Level: 9}
  inputs:
    - {attributes: {filename: a}, content: a}
    - {attributes: {filename: a}, content: b}
    - {attributes: {filename: a, path: sub}, content: c}
  ignore: [merge.bin.age, filename, content]
- name: 'Avro: Use First Metadata'
  properties: {Merge Format: Avro, Metadata Strategy: Use First Metadata}
  inputs:
    - {attributes: {"n": '0'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIxAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJhc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '1'}, base64: T2JqAQQWYXZyby5zY2hlbWESICJzdHJpbmciAmsCMQB0dHR0dHR0dHR0dHR0dHR0AgQCYnR0dHR0dHR0dHR0dHR0dHQ=}
    - {attributes: {"n": '2'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIyAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJjc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '3'}, base64: T2JqAQYWYXZyby5zY2hlbWEQInN0cmluZyICawIxCG1vcmUCMQBzc3Nzc3Nzc3Nzc3Nzc3NzAgQCZHNzc3Nzc3Nzc3Nzc3Nzc3M=}
    - {attributes: {"n": '4'}, base64: T2JqAQQWYXZyby5zY2hlbWEOImJ5dGVzIgJrAjEAc3Nzc3Nzc3Nzc3Nzc3NzcwIEAmVzc3Nzc3Nzc3Nzc3Nzc3Nz}
  ignore: [merge.bin.age, filename, content]
- name: 'Avro: Keep Only Common Metadata'
  properties: {Merge Format: Avro, Metadata Strategy: Keep Only Common Metadata}
  inputs:
    - {attributes: {"n": '0'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIxAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJhc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '1'}, base64: T2JqAQQWYXZyby5zY2hlbWESICJzdHJpbmciAmsCMQB0dHR0dHR0dHR0dHR0dHR0AgQCYnR0dHR0dHR0dHR0dHR0dHQ=}
    - {attributes: {"n": '2'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIyAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJjc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '3'}, base64: T2JqAQYWYXZyby5zY2hlbWEQInN0cmluZyICawIxCG1vcmUCMQBzc3Nzc3Nzc3Nzc3Nzc3NzAgQCZHNzc3Nzc3Nzc3Nzc3Nzc3M=}
    - {attributes: {"n": '4'}, base64: T2JqAQQWYXZyby5zY2hlbWEOImJ5dGVzIgJrAjEAc3Nzc3Nzc3Nzc3Nzc3NzcwIEAmVzc3Nzc3Nzc3Nzc3Nzc3Nz}
  ignore: [merge.bin.age, filename, content]
- name: 'Avro: Ignore Metadata'
  properties: {Merge Format: Avro, Metadata Strategy: Ignore Metadata}
  inputs:
    - {attributes: {"n": '0'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIxAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJhc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '1'}, base64: T2JqAQQWYXZyby5zY2hlbWESICJzdHJpbmciAmsCMQB0dHR0dHR0dHR0dHR0dHR0AgQCYnR0dHR0dHR0dHR0dHR0dHQ=}
    - {attributes: {"n": '2'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIyAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJjc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '3'}, base64: T2JqAQYWYXZyby5zY2hlbWEQInN0cmluZyICawIxCG1vcmUCMQBzc3Nzc3Nzc3Nzc3Nzc3NzAgQCZHNzc3Nzc3Nzc3Nzc3Nzc3M=}
    - {attributes: {"n": '4'}, base64: T2JqAQQWYXZyby5zY2hlbWEOImJ5dGVzIgJrAjEAc3Nzc3Nzc3Nzc3Nzc3NzcwIEAmVzc3Nzc3Nzc3Nzc3Nzc3Nz}
  ignore: [merge.bin.age, filename, content]
- name: 'Avro: Do Not Merge Uncommon Metadata'
  properties: {Merge Format: Avro, Metadata Strategy: Do Not Merge Uncommon Metadata}
  inputs:
    - {attributes: {"n": '0'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIxAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJhc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '1'}, base64: T2JqAQQWYXZyby5zY2hlbWESICJzdHJpbmciAmsCMQB0dHR0dHR0dHR0dHR0dHR0AgQCYnR0dHR0dHR0dHR0dHR0dHQ=}
    - {attributes: {"n": '2'}, base64: T2JqAQQWYXZyby5zY2hlbWEQInN0cmluZyICawIyAHNzc3Nzc3Nzc3Nzc3Nzc3MCBAJjc3Nzc3Nzc3Nzc3Nzc3Nzcw==}
    - {attributes: {"n": '3'}, base64: T2JqAQYWYXZyby5zY2hlbWEQInN0cmluZyICawIxCG1vcmUCMQBzc3Nzc3Nzc3Nzc3Nzc3NzAgQCZHNzc3Nzc3Nzc3Nzc3Nzc3M=}
    - {attributes: {"n": '4'}, base64: T2JqAQQWYXZyby5zY2hlbWEOImJ5dGVzIgJrAjEAc3Nzc3Nzc3Nzc3Nzc3NzcwIEAmVzc3Nzc3Nzc3Nzc3Nzc3Nz}
  ignore: [merge.bin.age, filename, content]
- name: entries out of order
  properties: {Minimum Number of Entries: 5, Maximum Number of Entries: 4}
- name: sizes out of order
  properties: {Minimum Group Size: 2 B, Maximum Group Size: 1 B}
- name: termination must be a boolean
  properties: {Bin Termination Check: '${a}'}
