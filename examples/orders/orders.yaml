# Takes orders as lines of JSON, and hands the digital ones to another group.
apiVersion: weir.dev/v1alpha1
kind: ProcessGroup
metadata: {name: orders}
spec:
  parameters: {port: 8081}
  processors:
    - name: listen
      type: ListenHTTP
      properties: {Listening Port: "#{port}", Base Path: orders}
    - name: samples
      type: GenerateFlowFile
      scheduling: {period: 1 day}
      properties:
        Custom Text: |
          {"id":"sample-1","orderType":"digital","item":"e-book"}
          {"id":"sample-2","orderType":"physical","item":"kettle"}
          {"id":"sample-3","orderType":"digital","item":"concert ticket"}
    - name: split
      type: SplitText
      properties: {Line Split Count: 1}
      autoTerminate: [original]
    - name: extract
      type: EvaluateJsonPath
      properties: {Destination: flowfile-attribute, orderType: $.orderType}
    - name: route
      type: RouteOnAttribute
      properties:
        digitalRoute: "${orderType:equals('digital')}"
        physicalRoute: "${orderType:equals('physical')}"
    - name: pack
      type: MergeContent
      properties: {Minimum Number of Entries: 1000, Max Bin Age: 1 sec}
      autoTerminate: [original]
    - name: warehouse
      type: LogAttribute
      properties: {Log Prefix: physical orders, Attributes to Log: merge.count, Log FlowFile Properties: false}
      autoTerminate: [success]
    - name: rejected
      type: LogAttribute
      properties: {Log Prefix: not an order, Log Level: warn, Log Payload: true}
      autoTerminate: [success]
  outputPorts: [{name: digital}]
  connections:
    - {from: listen, relationships: [success], to: split}
    - {from: samples, relationships: [success], to: split}
    - {from: split, relationships: [splits], to: extract}
    - {from: extract, relationships: [matched], to: route}
    - {from: route, relationships: [digitalRoute], to: digital}
    - {from: route, relationships: [physicalRoute], to: pack}
    - {from: pack, relationships: [merged], to: warehouse}
    - {from: split, relationships: [failure], to: rejected}
    - {from: extract, relationships: [unmatched, failure], to: rejected}
    - {from: route, relationships: [unmatched], to: rejected}
    - {from: pack, relationships: [failure], to: rejected}
