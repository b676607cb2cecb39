- name: the defaults change nothing
  inputs: [{content: &lines "one 1\ntwo 22\r\n\nthree\rfour 4"}, {content: ''}]
- name: groups by line
  properties: {Search Value: '(\w+) (\d+)', Replacement Value: '$2=$1'}
  inputs: [{content: *lines}]
- name: a line includes its ending
  properties: {Search Value: '\s*$', Replacement Value: ';'}
  inputs: [{content: *lines}]
- name: anchors by line
  properties: {Search Value: '^(.*)$', Replacement Value: '[$1]'}
  inputs: [{content: *lines}]
- name: expressions over groups
  properties: {Search Value: '([a-z]+)( \d+)?', Replacement Value: "${'$1':toUpper()}${'$2':replaceNull('?')}${tag}"}
  inputs: [{attributes: {tag: '$1 \ x'}, content: *lines}, {attributes: {tag: US$ 5}, content: a 1}]
- name: attributes in the pattern are plain text
  properties: {Search Value: '(${needle})+', Replacement Value: '<$1>', Evaluation Mode: Entire text}
  inputs: [{attributes: {needle: a.}, content: a.a. ab}, {attributes: {needle: \E(}, content: 'x\E(y'}]
- name: references beyond the last group are text
  properties: {Search Value: '(\d+)', Replacement Value: 'cost $5, was $1 and \$1, $10'}
  inputs: [{content: '7'}]
- name: a dollar before a letter makes everything text
  properties: {Search Value: '(\d+)', Replacement Value: '$x $1 \n'}
  inputs: [{content: '7'}]
- name: entire text
  properties: {Search Value: '(?s)two.*three', Replacement Value: '-', Evaluation Mode: Entire text}
  inputs: [{content: *lines}, {base64: /2Fi}, {content: ''}]
- name: entire text with the default pattern
  properties: {Replacement Value: '{"body": "$1"}', Evaluation Mode: Entire text}
  inputs: [{content: "a\nb\n"}, {content: ''}]
- name: dot star replaces once
  properties: {Search Value: '.*', Replacement Value: '$1', Maximum Buffer Size: 2 B}
  inputs: [{content: *lines}]
- name: empties content of any size
  properties: {Replacement Value: '', Evaluation Mode: Entire text, Maximum Buffer Size: 2 B}
  inputs: [{content: *lines}]
- name: too large for the buffer
  properties: {Search Value: a, Replacement Value: b, Evaluation Mode: Entire text, Maximum Buffer Size: 3 B}
  inputs: [{content: aaa}, {content: aaaa}]
- name: literal
  properties: {Replacement Strategy: Literal Replace, Search Value: '${needle}', Replacement Value: '$1\'}
  inputs: [{attributes: {needle: .}, content: "a.b..\n.c"}, {attributes: {needle: "\n"}, content: "a\nb\n"}]
- name: literal across lines
  properties: {Replacement Strategy: Literal Replace, Search Value: "1\ntwo", Replacement Value: '', Evaluation Mode: Entire text}
  inputs: [{content: *lines}]
- name: prepend by line
  properties: {Replacement Strategy: Prepend, Replacement Value: '${filename}: '}
  inputs: [{content: *lines}, {content: ''}]
- name: prepend to binary content
  properties: {Replacement Strategy: Prepend, Replacement Value: é, Evaluation Mode: Entire text, Maximum Buffer Size: 1 B}
  inputs: [{base64: /2Fi}, {content: ''}]
- name: append by line
  properties: {Replacement Strategy: Append, Replacement Value: ;}
  inputs: [{content: *lines}]
- name: append once
  properties: {Replacement Strategy: Append, Replacement Value: ;, Evaluation Mode: Entire text}
  inputs: [{content: "a\nb\n"}]
- name: surround by line
  properties: {Replacement Strategy: Surround, Text to Prepend: <, Text to Append: '${filename}>'}
  inputs: [{content: *lines}]
- name: surround once
  properties: {Replacement Strategy: Surround, Text to Prepend: '[', Text to Append: ']', Evaluation Mode: Entire text}
  inputs: [{content: *lines}]
- name: always by line
  properties: {Replacement Strategy: Always Replace, Replacement Value: x}
  inputs: [{content: *lines}, {content: ''}]
- name: always once
  properties: {Replacement Strategy: Always Replace, Replacement Value: '${n:plus(1)}', Evaluation Mode: Entire text}
  inputs: [{attributes: {n: '1'}, content: *lines}, {content: ''}]
- name: an expression that fails
  properties: {Replacement Strategy: Always Replace, Replacement Value: "${day:toDate('yyyy')}"}
  inputs: [{attributes: {day: x}, content: a}]
- name: substitutes variables
  properties: {Replacement Strategy: Substitute Variables}
  inputs:
    - attributes: {a: '1', b: '<${a}>', empty: ''}
      content: "${a} ${b} ${nope} ${nope:-else} ${empty:-else}\n$${a} $$${a} ${a:toUpper()} ${} $a $$ ${a\n} ${${a}} ${x ${a}}"
- name: substitutes variables once
  properties: {Replacement Strategy: Substitute Variables, Evaluation Mode: Entire text}
  inputs: [{content: "${filename}\n${path} $${open"}]
- name: first line
  properties: {Replacement Strategy: Prepend, Replacement Value: '#', Line-by-Line Evaluation Mode: First-Line}
  inputs: &few [{content: "a\nb\nc\n"}, {content: a}]
- name: last line
  properties: {Replacement Strategy: Prepend, Replacement Value: '#', Line-by-Line Evaluation Mode: Last-Line}
  inputs: *few
- name: except the first line
  properties: {Replacement Strategy: Prepend, Replacement Value: '#', Line-by-Line Evaluation Mode: Except-First-Line}
  inputs: *few
- name: except the last line
  properties: {Replacement Strategy: Prepend, Replacement Value: '#', Line-by-Line Evaluation Mode: Except-Last-Line}
  inputs: *few
- name: in UTF-16
  properties: {Search Value: é, Replacement Value: €, Character Set: UTF-16}
  inputs: [{base64: //7pAAoAYQDpAA==}]
- name: in Latin-1
  properties: {Search Value: é, Replacement Value: ü€, Character Set: ISO-8859-1, Evaluation Mode: Entire text}
  inputs: [{base64: Y2Fm6YE=}]
- name: removes a byte order mark
  properties: {Search Value: '^\uFEFF', Replacement Value: ''}
  inputs: [{base64: 77u/aWQ=}]
- name: an invalid pattern
  properties: {Search Value: (}
- name: an empty literal
  properties: {Replacement Strategy: Literal Replace, Search Value: ''}
- name: surround needs both texts
  properties: {Replacement Strategy: Surround, Text to Prepend: a}
