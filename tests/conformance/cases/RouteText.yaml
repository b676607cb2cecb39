- name: starts with
  properties: {Matching Strategy: Starts With, errors: ERROR, e: E}
  inputs: [{content: &log "ERROR disk 1\n  error link 2\r\n\nINFO fine 1\rERROR last 3"}, {content: ''}]
- name: untrimmed, ignoring case
  properties: {Matching Strategy: Starts With, errors: Error, Ignore Case: true, Ignore Leading/Trailing Whitespace: false}
  inputs: [{content: *log}]
- name: ends with an attribute
  properties: {Matching Strategy: Ends With, found: '${digit}', Ignore Leading/Trailing Whitespace: false}
  inputs: [{attributes: {digit: '2'}, content: *log}]
- name: equals
  properties: {Matching Strategy: Equals, found: ERROR LINK 2, Ignore Case: true}
  inputs: [{content: *log}]
- name: contains all
  properties: {Matching Strategy: Contains, Routing Strategy: Route to 'matched' if line matches all conditions, a: ERROR, b: '1'}
  inputs: [{content: *log}]
- name: contains any
  properties: {Matching Strategy: Contains, Routing Strategy: Route to 'matched' if lines matches any condition, a: ERROR, b: '1'}
  inputs: [{content: *log}]
- name: matches a pattern
  properties: {Matching Strategy: Matches Regular Expression, found: 'error.*${digits}', blank: '^$', Ignore Case: true}
  inputs: [{attributes: {digits: '[12]'}, content: *log}]
- name: an untrimmed empty line keeps its ending
  properties: {Matching Strategy: Matches Regular Expression, empty: '.{0}', Ignore Leading/Trailing Whitespace: false}
  inputs: [{content: "\n\r\na\n"}]
- name: contains a pattern
  properties: {Matching Strategy: Contains Regular Expression, found: 'l\w+ \d'}
  inputs: [{content: *log}]
- name: satisfies an expression
  properties: {Matching Strategy: Satisfies Expression, late: '${lineNo:gt(${skip})}', ended: "${line:endsWith('\\n')}"}
  inputs: [{attributes: {skip: '3'}, content: *log}]
- name: groups
  weir: {anyOrder: true}
  properties: {Matching Strategy: Contains, found: ',', Grouping Regular Expression: '(\w+),(\d)?.*'}
  inputs: [{content: "a,1 x\nb,2\na,1 y\n,\nb,z\nnone\n"}]
- name: another character set
  properties: {Matching Strategy: Contains, found: é, Character Set: ISO-8859-1}
  inputs: [{base64: 6QphCg==}]
- name: needs a condition
  properties: {Matching Strategy: Contains}
- name: an expression must be a condition
  properties: {Matching Strategy: Satisfies Expression, a: '${line}'}
- name: grouping needs a group
  properties: {Matching Strategy: Contains, a: x, Grouping Regular Expression: .*}
