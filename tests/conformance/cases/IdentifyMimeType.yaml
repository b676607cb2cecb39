- name: images
  inputs:
    - {base64: iVBORw0KGgoAAAANSUhEUgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: /9j/4AAQSkZJRgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: R0lGODlhAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: R0lGODdhAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: Qk0AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABABgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: SUkqAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: TU0AKgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: UklGRgAAAABXRUJQVlA4IAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: AAABAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: OEJQUwABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: AAAAGGZ0eXBoZWljAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: AAAAGGZ0eXBhdmlmAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {content: '<svg xmlns="http://www.w3.org/2000/svg"/>'}
- name: sound and video
  inputs:
    - {base64: UklGRgAAAABXQVZFZm10IAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: UklGRgAAAABBVkkgTElTVAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: SUQzAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: ZkxhQwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: T2dnUwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: AAAAGGZ0eXBtcDQyAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: AAAAGGZ0eXBpc29tAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: AAAAGGZ0eXBxdCAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: AAAAGGZ0eXBNNEEgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: GkXfowAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: TVRoZAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
- name: documents
  inputs:
    - {content: "%PDF-1.7\n"}
    - {content: '{\rtf1 a}'}
    - {content: "%!PS-Adobe-3.0\n"}
    - {base64: 0M8R4KGxGuEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {base64: UEsDBBQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAW0NvbnRlbnRfVHlwZXNdLnhtbLMJqSxILda3AwBQSwMEFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAB3b3JkL2RvY3VtZW50LnhtbLNJ0bcDAFBLAQIUAxQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAAAAAAAAAAACggQAAAABbQ29udGVudF9UeXBlc10ueG1sUEsBAhQDFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAAAAAAAAAAAAKCBOwAAAHdvcmQvZG9jdW1lbnQueG1sUEsFBgAAAAACAAIAgAAAAHAAAAAAAA==}
    - {base64: UEsDBBQAAAAAAMCTv1hexjIMJwAAACcAAAAIAAAAbWltZXR5cGVhcHBsaWNhdGlvbi92bmQub2FzaXMub3BlbmRvY3VtZW50LnRleHRQSwECFAMUAAAAAADAk79YXsYyDCcAAAAnAAAACAAAAAAAAAAAAAAAoIEAAAAAbWltZXR5cGVQSwUGAAAAAAEAAQA2AAAATQAAAAAA}
    - {base64: UEsDBBQAAAAAAMCTv1iFbDmKLgAAAC4AAAAIAAAAbWltZXR5cGVhcHBsaWNhdGlvbi92bmQub2FzaXMub3BlbmRvY3VtZW50LnNwcmVhZHNoZWV0UEsBAhQDFAAAAAAAwJO/WIVsOYouAAAALgAAAAgAAAAAAAAAAAAAAKCBAAAAAG1pbWV0eXBlUEsFBgAAAAABAAEANgAAAFQAAAAAAA==}
    - {base64: UEsDBBQAAAAAAMCTv1gzJqyoLwAAAC8AAAAIAAAAbWltZXR5cGVhcHBsaWNhdGlvbi92bmQub2FzaXMub3BlbmRvY3VtZW50LnByZXNlbnRhdGlvblBLAQIUAxQAAAAAAMCTv1gzJqyoLwAAAC8AAAAIAAAAAAAAAAAAAACggQAAAABtaW1ldHlwZVBLBQYAAAAAAQABADYAAABVAAAAAAA=}
    - {base64: UEsDBBQAAAAAAMCTv1hvYassFAAAABQAAAAIAAAAbWltZXR5cGVhcHBsaWNhdGlvbi9lcHViK3ppcFBLAQIUAxQAAAAAAMCTv1hvYassFAAAABQAAAAIAAAAAAAAAAAAAACggQAAAABtaW1ldHlwZVBLBQYAAAAAAQABADYAAAA6AAAAAAA=}
- name: documents with names
  inputs:
    - {attributes: {filename: a.doc}, base64: 0M8R4KGxGuEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {attributes: {filename: a.xls}, base64: 0M8R4KGxGuEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {attributes: {filename: a.ppt}, base64: 0M8R4KGxGuEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {attributes: {filename: a.msg}, base64: 0M8R4KGxGuEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {attributes: {filename: a.docx}, base64: UEsDBBQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAW0NvbnRlbnRfVHlwZXNdLnhtbLMJqSxILda3AwBQSwMEFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAB3b3JkL2RvY3VtZW50LnhtbLNJ0bcDAFBLAQIUAxQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAAAAAAAAAAACggQAAAABbQ29udGVudF9UeXBlc10ueG1sUEsBAhQDFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAAAAAAAAAAAAKCBOwAAAHdvcmQvZG9jdW1lbnQueG1sUEsFBgAAAAACAAIAgAAAAHAAAAAAAA==}
    - {attributes: {filename: A.XLSX}, base64: UEsDBBQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAW0NvbnRlbnRfVHlwZXNdLnhtbLMJqSxILda3AwBQSwMEFAAAAAgAwJO/WD/eGgcGAAAABAAAAA8AAAB4bC93b3JrYm9vay54bWyzSdG3AwBQSwECFAMUAAAACADAk79YxxwXPAoAAAAIAAAAEwAAAAAAAAAAAAAAoIEAAAAAW0NvbnRlbnRfVHlwZXNdLnhtbFBLAQIUAxQAAAAIAMCTv1g/3hoHBgAAAAQAAAAPAAAAAAAAAAAAAACggTsAAAB4bC93b3JrYm9vay54bWxQSwUGAAAAAAIAAgB+AAAAbgAAAAAA}
    - {attributes: {filename: a.pptx}, base64: UEsDBBQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAW0NvbnRlbnRfVHlwZXNdLnhtbLMJqSxILda3AwBQSwMEFAAAAAgAwJO/WD/eGgcGAAAABAAAABQAAABwcHQvcHJlc2VudGF0aW9uLnhtbLNJ0bcDAFBLAQIUAxQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAAAAAAAAAAACggQAAAABbQ29udGVudF9UeXBlc10ueG1sUEsBAhQDFAAAAAgAwJO/WD/eGgcGAAAABAAAABQAAAAAAAAAAAAAAKCBOwAAAHBwdC9wcmVzZW50YXRpb24ueG1sUEsFBgAAAAACAAIAgwAAAHMAAAAAAA==}
    - {attributes: {filename: a.docx}, base64: UEsDBBQAAAAIAMCTv1hDvrfoAwAAAAEAAAAFAAAAYS50eHRLBABQSwECFAMUAAAACADAk79YQ7636AMAAAABAAAABQAAAAAAAAAAAAAAoIEAAAAAYS50eHRQSwUGAAAAAAEAAQAzAAAAJgAAAAAA}
    - {attributes: {filename: a.jar}, base64: UEsDBBQAAAAIAMCTv1hDvrfoAwAAAAEAAAAFAAAAYS50eHRLBABQSwECFAMUAAAACADAk79YQ7636AMAAAABAAAABQAAAAAAAAAAAAAAoIEAAAAAYS50eHRQSwUGAAAAAAEAAQAzAAAAJgAAAAAA}
- name: archives and compression
  inputs:
    - {base64: UEsDBBQAAAAIAMCTv1hDvrfoAwAAAAEAAAAFAAAAYS50eHRLBABQSwECFAMUAAAACADAk79YQ7636AMAAAABAAAABQAAAAAAAAAAAAAAoIEAAAAAYS50eHRQSwUGAAAAAAEAAQAzAAAAJgAAAAAA}
    - {base64: YQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAwMDA2NDAAMDAwMDAwMAAwMDAwMDAwADAwMDAwMDAwMDAxADE0NjI2NDEzNDUwADAwNzQ2NgAgMAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB1c3RhciAgAGFubgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAc2hvcAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {base64: YQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAwMDA2NDAAMDAwMDAwMAAwMDAwMDAwADAwMDAwMDAwMDAxADE0NjI2NDEzNDUwADAwNzUyNgAgMAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB1c3RhcgAwMGFubgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAc2hvcAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {base64: H4sIAAAAAAACA0tMSgYAwkEkNQMAAAA=}
    - {attributes: {filename: a.tgz}, base64: H4sIAAAAAAACA0tMSgYAwkEkNQMAAAA=}
    - {attributes: {filename: a.tar.gz}, base64: H4sIAAAAAAACA0tMSgYAwkEkNQMAAAA=}
    - {base64: QlpoOTFBWSZTWRmTm2sAAAABACAAIAAhGEaC7kinChIDMnNtYA==}
    - {base64: /Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQAAYQAAAAAFK2Uud4QCMwABGQGlLIHMH7bzfQEAAAAABFla}
    - {base64: eJxLBAAAYgBi}
    - {base64: KLUv/QAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: BCJNGAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: /wYAAHNOYVBwWQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: N3q8ryccAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
    - {base64: UmFyIRoHAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: H50AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {base64: TmlGaUZGMwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: Zmxvd2ZpbGUuYXR0cmlidXRlcwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADAwMDA2NDAAMDAwMDAwMAAwMDAwMDAwADAwMDAwMDAwMDAxADE0NjI2NDEzNDUwADAxMzI0MgAgMAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB1c3RhciAgAGFubgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAc2hvcAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
- name: data and programs
  inputs:
    - {base64: T2JqAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: UEFSMQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: U1FMaXRlIGZvcm1hdCAzAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: f0VMRgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {base64: yv66vgAAAEEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {base64: AGFzbQEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}
    - {content: "#!/bin/sh\necho\n"}
    - {content: "#!/bin/bash\necho\n"}
    - {base64: AQIDAP8=}
    - {content: ''}
- name: text and markup
  inputs:
    - {content: "plain words\n"}
    - {content: "grüße, ünd mehr\n"}
    - {base64: //5hAGIA}
    - {content: "\uFEFFabc"}
    - {content: '{"a": 1}'}
    - {content: "a,b\n1,2\n"}
    - {content: '<?xml version="1.0"?><a/>'}
    - {content: "\uFEFF<?xml version=\"1.0\"?><a/>"}
    - {content: <a><b/></a>}
    - {content: <!DOCTYPE html><p>a}
    - {content: <html><body/></html>}
    - {content: "\n <HTML><p>"}
    - {content: '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>'}
    - {content: '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>'}
    - {content: '<?xml version="1.0"?><rss/>'}
    - {content: '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"/>'}
    - {content: "BEGIN:VCALENDAR\nVERSION:2.0\n"}
    - {content: "BEGIN:VCARD\n"}
- name: text that is not Unicode
  inputs: [{base64: Z3L832UgdW5kIG5vY2ggdmllbCBtZWhyIFRleHQgaGllcgo=}]
  weir: {without: [mime.charset]}
- name: names refine text
  inputs:
    - {attributes: {filename: a.txt}, content: a}
    - {attributes: {filename: a.csv}, content: a}
    - {attributes: {filename: a.tsv}, content: a}
    - {attributes: {filename: a.json}, content: a}
    - {attributes: {filename: a.xml}, content: a}
    - {attributes: {filename: a.html}, content: a}
    - {attributes: {filename: a.md}, content: a}
    - {attributes: {filename: a.yaml}, content: a}
    - {attributes: {filename: a.yml}, content: a}
    - {attributes: {filename: a.js}, content: a}
    - {attributes: {filename: a.css}, content: a}
    - {attributes: {filename: a.sql}, content: a}
    - {attributes: {filename: a.log}, content: a}
    - {attributes: {filename: a.properties}, content: a}
    - {attributes: {filename: a.py}, content: a}
    - {attributes: {filename: a.java}, content: a}
    - {attributes: {filename: a.sh}, content: a}
    - {attributes: {filename: a.png}, content: a}
    - {attributes: {filename: a.pdf}, content: a}
    - {attributes: {filename: a.unknown}, content: a}
- name: names decide for unknown bytes
  inputs:
    - {attributes: {filename: a.png}, base64: AQIA}
    - {attributes: {filename: a.csv}, base64: AQIA}
    - {attributes: {filename: a.br}, base64: AQIA}
    - {attributes: {filename: a.lzma}, base64: AQIA}
    - {attributes: {filename: a.snappy}, base64: AQIA}
    - {attributes: {filename: a.avro}, base64: AQIA}
    - {attributes: {filename: a.txt}}
    - {attributes: {filename: a.jpg}, base64: iVBORw0KGgoAAAANSUhEUgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
- name: names are not used
  properties: {Use Filename In Detection: false}
  inputs:
    - {attributes: {filename: a.csv}, content: 'a,b'}
    - {attributes: {filename: a.docx}, base64: UEsDBBQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAW0NvbnRlbnRfVHlwZXNdLnhtbLMJqSxILda3AwBQSwMEFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAB3b3JkL2RvY3VtZW50LnhtbLNJ0bcDAFBLAQIUAxQAAAAIAMCTv1jHHBc8CgAAAAgAAAATAAAAAAAAAAAAAACggQAAAABbQ29udGVudF9UeXBlc10ueG1sUEsBAhQDFAAAAAgAwJO/WD/eGgcGAAAABAAAABEAAAAAAAAAAAAAAKCBOwAAAHdvcmQvZG9jdW1lbnQueG1sUEsFBgAAAAACAAIAgAAAAHAAAAAAAA==}
- name: Merge with custom types
  properties:
    Config Strategy: Merge
    Custom MIME Configuration: <mime-info><mime-type type="application/x-order"><glob pattern="*.order"/><glob pattern="order-*.dat"/><magic priority="60"><match type="string" value="ORD\x01" offset="0:4"><match type="big16" value="0x0100" mask="0xff00" offset="8"/></match><match type="little32" value="0x102" offset="0"/></magic></mime-type><mime-type type="text/x-note"><sub-class-of type="text/plain"/><glob pattern="note[0-9]+" isregex="true"/></mime-type><mime-type type="application/x-invoice+xml"><root-XML localName="invoice"/></mime-type><mime-type type="application/x-batch"><magic><match type="stringignorecase" value="batch" offset="0"/><match type="regex" value="B[0-9]{3}" offset="1"/></magic></mime-type></mime-info>
  inputs:
    - {base64: Li5PUkQBLi4BBw==}
    - {base64: Li5PUkQBLi4CBw==}
    - {base64: AgEAAA==}
    - {attributes: {filename: a.order}, base64: AQA=}
    - {attributes: {filename: order-1.dat}, base64: AQA=}
    - {attributes: {filename: note12}, content: text}
    - {content: '<?xml version="1.0"?><invoice/>'}
    - {content: BATCH 1}
    - {content: xB123}
    - {base64: iVBORw0KGgoAAAANSUhEUgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {content: text}
- name: Replace with custom types
  properties:
    Config Strategy: Replace
    Custom MIME Configuration: <mime-info><mime-type type="application/x-order"><glob pattern="*.order"/><glob pattern="order-*.dat"/><magic priority="60"><match type="string" value="ORD\x01" offset="0:4"><match type="big16" value="0x0100" mask="0xff00" offset="8"/></match><match type="little32" value="0x102" offset="0"/></magic></mime-type><mime-type type="text/x-note"><sub-class-of type="text/plain"/><glob pattern="note[0-9]+" isregex="true"/></mime-type><mime-type type="application/x-invoice+xml"><root-XML localName="invoice"/></mime-type><mime-type type="application/x-batch"><magic><match type="stringignorecase" value="batch" offset="0"/><match type="regex" value="B[0-9]{3}" offset="1"/></magic></mime-type></mime-info>
  inputs:
    - {base64: Li5PUkQBLi4BBw==}
    - {base64: Li5PUkQBLi4CBw==}
    - {base64: AgEAAA==}
    - {attributes: {filename: a.order}, base64: AQA=}
    - {attributes: {filename: order-1.dat}, base64: AQA=}
    - {attributes: {filename: note12}, content: text}
    - {content: '<?xml version="1.0"?><invoice/>'}
    - {content: BATCH 1}
    - {content: xB123}
    - {base64: iVBORw0KGgoAAAANSUhEUgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}
    - {content: text}
- name: custom types that are not XML
  properties: {Config Strategy: Merge, Custom MIME Configuration: <mime-info>}
