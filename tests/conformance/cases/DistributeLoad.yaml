- name: round robin
  properties: {Number of Relationships: 3, Distribution Strategy: round robin, '2': 2}
  inputs: [{content: a}, {content: b}, {content: c}, {content: d}, {content: e}, {content: f}]
- name: next available
  properties: {Number of Relationships: 3, Distribution Strategy: next available, '2': 2}
  inputs: [{content: a}, {content: b}, {content: c}, {content: d}, {content: e}, {content: f}]
- name: overflow
  properties: {Number of Relationships: 3, Distribution Strategy: overflow, '2': 2}
  inputs: [{content: a}, {content: b}, {content: c}, {content: d}, {content: e}, {content: f}]
- name: a weight for no relationship
  properties: {Number of Relationships: 2, '3': 1}
- name: a weight of nothing
  properties: {'1': 0}
