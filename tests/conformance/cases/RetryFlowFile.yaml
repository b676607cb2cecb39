- name: counts
  properties: {why: 'gave up on ${flowfile.retries}', blank: '${nothing}'}
  inputs:
    - {content: ''}
    - {attributes: {flowfile.retries: ' 2'}}
    - {attributes: {flowfile.retries: '3'}}
    - {attributes: {flowfile.retries: x}}
  ignore: [flowfile.retries.uuid, tries.uuid]
- name: own attribute
  properties: {Retry Attribute: tries, Maximum Retries: '${max}', Penalize Retries: false}
  inputs: [{attributes: {max: '1'}}, {attributes: {max: '1', tries: '1'}}, {attributes: {max: x}}]
  ignore: [flowfile.retries.uuid, tries.uuid]
- name: strict
  properties: {Fail on Nonnumerical Overwrite: true}
  inputs: [{attributes: {flowfile.retries: x}}]
- name: 'reuse: fail'
  properties: {Reuse Mode: fail}
  inputs: [{attributes: {flowfile.retries: '2', flowfile.retries.uuid: other}}]
  ignore: [flowfile.retries.uuid, tries.uuid]
- name: 'reuse: warn'
  properties: {Reuse Mode: warn}
  inputs: [{attributes: {flowfile.retries: '2', flowfile.retries.uuid: other}}]
  ignore: [flowfile.retries.uuid, tries.uuid]
- name: 'reuse: reset'
  properties: {Reuse Mode: reset}
  inputs: [{attributes: {flowfile.retries: '2', flowfile.retries.uuid: other}}]
  ignore: [flowfile.retries.uuid, tries.uuid]
