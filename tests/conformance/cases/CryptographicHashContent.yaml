- name: MD2
  properties: {Hash Algorithm: MD2}
  inputs: [{content: abc}, {content: ''}]
- name: MD5
  properties: {Hash Algorithm: MD5}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-1
  properties: {Hash Algorithm: SHA-1}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-224
  properties: {Hash Algorithm: SHA-224}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-256
  properties: {Hash Algorithm: SHA-256}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-384
  properties: {Hash Algorithm: SHA-384}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-512
  properties: {Hash Algorithm: SHA-512}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-512/224
  properties: {Hash Algorithm: SHA-512/224}
  inputs: [{content: abc}, {content: ''}]
- name: SHA-512/256
  properties: {Hash Algorithm: SHA-512/256}
  inputs: [{content: abc}, {content: ''}]
- name: SHA3-224
  properties: {Hash Algorithm: SHA3-224}
  inputs: [{content: abc}, {content: ''}]
- name: SHA3-256
  properties: {Hash Algorithm: SHA3-256}
  inputs: [{content: abc}, {content: ''}]
- name: SHA3-384
  properties: {Hash Algorithm: SHA3-384}
  inputs: [{content: abc}, {content: ''}]
- name: SHA3-512
  properties: {Hash Algorithm: SHA3-512}
  inputs: [{content: abc}, {content: ''}]
- name: BLAKE2-160
  properties: {Hash Algorithm: BLAKE2-160}
  inputs: [{content: abc}, {content: ''}]
- name: BLAKE2-256
  properties: {Hash Algorithm: BLAKE2-256}
  inputs: [{content: abc}, {content: ''}]
- name: BLAKE2-384
  properties: {Hash Algorithm: BLAKE2-384}
  inputs: [{content: abc}, {content: ''}]
- name: BLAKE2-512
  properties: {Hash Algorithm: BLAKE2-512}
  inputs: [{content: abc}, {content: ''}]
- name: fails when empty
  properties: {Fail When Content Empty: true}
  inputs: [{content: ''}, {content: a}]
