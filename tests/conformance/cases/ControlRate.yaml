- name: count
  properties: {Rate Control Criteria: flowfile count, Maximum Rate: 2}
  inputs: [{content: a}, {content: b}, {content: c}]
- name: data
  properties: {Rate Control Criteria: data rate, Maximum Rate: 5 B, Time Duration: 1 hour}
  inputs: [{content: abc}, {content: defg}, {content: h}]
- name: attribute
  properties:
    Rate Control Criteria: attribute value
    Maximum Rate: 5
    Rate Controlled Attribute: "n"
    Rate Exceeded Strategy: Route to 'rate exceeded'
  inputs:
    - {attributes: {"n": '2'}}
    - {attributes: {"n": x}}
    - {attributes: {"n": '0'}}
    - {content: ''}
    - {attributes: {"n": '3'}}
    - {attributes: {"n": '1'}}
- name: bytes run out first
  properties: {Rate Control Criteria: data rate or flowfile count, Maximum Data Rate: 2 B, Maximum FlowFile Rate: 9}
  inputs: [{content: a}, {content: b}, {content: c}]
- name: FlowFiles run out first
  properties: {Rate Control Criteria: data rate or flowfile count, Maximum Data Rate: 1 KB, Maximum FlowFile Rate: 1}
  inputs: [{content: a}, {content: b}, {content: c}]
- name: groups, Hold FlowFile
  properties:
    Rate Control Criteria: flowfile count
    Maximum Rate: 1
    Grouping Attribute: g
    Rate Exceeded Strategy: Hold FlowFile
  inputs: [{attributes: {g: a}}, {attributes: {g: a}}, {attributes: {g: b}}, {content: ''}, {content: ''}]
- name: groups, Route to 'rate exceeded'
  properties:
    Rate Control Criteria: flowfile count
    Maximum Rate: 1
    Grouping Attribute: g
    Rate Exceeded Strategy: Route to 'rate exceeded'
  inputs: [{attributes: {g: a}}, {attributes: {g: a}}, {attributes: {g: b}}, {content: ''}, {content: ''}]
- name: a count is not a size
  properties: {Rate Control Criteria: flowfile count, Maximum Rate: 1 KB}
- name: a rate is required
- name: too short a period
  properties: {Rate Control Criteria: flowfile count, Maximum Rate: 1, Time Duration: 10 millis}
