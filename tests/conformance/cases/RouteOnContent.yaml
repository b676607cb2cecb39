- name: the whole content must match
  properties: {digits: '\d+', line: '.*'}
  inputs: [{content: '12'}, {content: a1}, {content: "12\n"}, {content: ''}]
- name: a part may match
  properties: {Match Requirement: content must contain match, wanted: 'id=${id}\b'}
  inputs: [{attributes: {id: '1.2'}, content: x id=1.2}, {attributes: {id: '1.2'}, content: x id=152}]
- name: only the start is searched
  properties: {Match Requirement: content must contain match, Content Buffer Size: 3 B, found: c}
  inputs: [{content: abcd}, {content: xabc}]
- name: another character set
  properties: {Character Set: UTF-16LE, found: é}
  inputs: [{base64: 6QA=}, {content: é}]
- name: no patterns
  inputs: [{content: a}]
- name: an invalid pattern
  properties: {found: '*'}
