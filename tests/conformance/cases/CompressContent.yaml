- name: to gzip
  properties: {Mode: compress, Compression Format: gzip, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to deflate
  properties: {Mode: compress, Compression Format: deflate, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to bzip2
  properties: {Mode: compress, Compression Format: bzip2, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to xz-lzma2
  properties: {Mode: compress, Compression Format: xz-lzma2, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to lzma
  properties: {Mode: compress, Compression Format: lzma, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to snappy
  properties: {Mode: compress, Compression Format: snappy, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to snappy-hadoop
  properties: {Mode: compress, Compression Format: snappy-hadoop, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to snappy framed
  properties: {Mode: compress, Compression Format: snappy framed, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to lz4-framed
  properties: {Mode: compress, Compression Format: lz4-framed, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to zstd
  properties: {Mode: compress, Compression Format: zstd, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: to brotli
  properties: {Mode: compress, Compression Format: brotli, Update Filename: true}
  inputs: [{content: 'one order, and another order'}]
  ignore: [content]
- name: snappy-hadoop is written as NiFi writes it
  properties: {Mode: compress, Compression Format: snappy-hadoop}
  inputs: [{content: order}]
- name: from gzip
  properties: {Mode: decompress, Compression Format: gzip}
  inputs:
    - {attributes: {mime.type: a/b}, base64: H4sIAAAAAAAA/8vPS1XIL0pJLdJRSMxLAeL8kozUIogQAIlPSMwcAAAA}
    - {content: these are plain words}
- name: from deflate
  properties: {Mode: decompress, Compression Format: deflate}
  inputs:
    - {attributes: {mime.type: a/b}, base64: eAHLz0tVyC9KSS3SUUjMSwHi/JKM1CKIEACShwpL}
    - {content: these are plain words}
- name: from bzip2
  properties: {Mode: decompress, Compression Format: bzip2}
  inputs:
    - {attributes: {mime.type: a/b}, base64: QlpoOTFBWSZTWS5gaGgAAAkRgEAEJkGUACAAISp6jJ5BADBeqFD6J2ZMX2OFiWi7kinChIFzA0NA}
    - {content: these are plain words}
- name: from xz-lzma2
  properties: {Mode: decompress, Compression Format: xz-lzma2}
  inputs:
    - {attributes: {mime.type: a/b}, base64: /Td6WFoAAATm1rRGAgAhARAAAACocI6GAQAbb25lIG9yZGVyLCBhbmQgYW5vdGhlciBvcmRlcgDJxX0kgnMrXgABNByTGq2PH7bzfQEAAAAABFla}
    - {content: these are plain words}
- name: from lzma
  properties: {Mode: decompress, Compression Format: lzma}
  inputs:
    - {attributes: {mime.type: a/b}, base64: XQAAgAD//////////wA3m4jOdrXTcuUAawphIvU5HP8o2V2DEqUJjDd/+br0AA==}
    - {content: these are plain words}
- name: from snappy
  properties: {Mode: decompress, Compression Format: snappy}
  inputs:
    - {attributes: {mime.type: a/b}, base64: glNOQVBQWQAAAAABAAAAAQAAAB4cbG9uZSBvcmRlciwgYW5kIGFub3RoZXIgb3JkZXI=}
    - {content: these are plain words}
- name: from snappy framed
  properties: {Mode: decompress, Compression Format: snappy framed}
  inputs:
    - {attributes: {mime.type: a/b}, base64: /wYAAHNOYVBwWQEgAADnQ3vGb25lIG9yZGVyLCBhbmQgYW5vdGhlciBvcmRlcg==}
    - {content: these are plain words}
- name: from lz4-framed
  properties: {Mode: decompress, Compression Format: lz4-framed}
  inputs:
    - {attributes: {mime.type: a/b}, base64: BCJNGGRwuRwAAIBvbmUgb3JkZXIsIGFuZCBhbm90aGVyIG9yZGVyAAAAAFZDuZg=}
    - {content: these are plain words}
- name: from zstd
  properties: {Mode: decompress, Compression Format: zstd}
  inputs:
    - {attributes: {mime.type: a/b}, base64: KLUv/QBQ4AAAb25lIG9yZGVyLCBhbmQgYW5vdGhlciBvcmRlcgEAAA==}
    - {content: these are plain words}
- name: from brotli
  properties: {Mode: decompress, Compression Format: brotli}
  inputs:
    - {attributes: {mime.type: a/b}, base64: iw2Ab25lIG9yZGVyLCBhbmQgYW5vdGhlciBvcmRlcgM=}
    - {content: these are plain words}
- name: snappy-hadoop cannot be read
  properties: {Mode: decompress, Compression Format: snappy-hadoop}
- name: snappy without a header
  properties: {Mode: decompress, Compression Format: snappy}
  inputs: [{base64: BRBvcmRlcg==}]
- name: by media type
  properties: {Mode: decompress, Update Filename: true}
  inputs:
    - {attributes: {mime.type: application/x-gzip, filename: a.GZ}, base64: H4sIAAAAAAAA/8vPS1XIL0pJLdJRSMxLAeL8kozUIogQAIlPSMwcAAAAH4sIAAAAAAAA/8vPS1XIL0pJLdJRSMxLAeL8kozUIogQAIlPSMwcAAAA}
    - {attributes: {mime.type: application/deflate, filename: a.gz}, base64: eAHLz0tVyC9KSS3SUUjMSwHi/JKM1CKIEACShwpL}
    - {attributes: {mime.type: text/plain}, content: a}
    - {content: a}
- name: level
  properties: {Compression Level: 9}
  inputs: [{attributes: {mime.type: application/zstd}, content: a}]
  ignore: [content]
