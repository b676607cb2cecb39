- name: passes FlowFiles on
  properties: {Log Payload: true}
  inputs: [{attributes: {id: '7', city: 'Oslo, "Norway"', empty: '', mime.type: a/b}, content: x}]
