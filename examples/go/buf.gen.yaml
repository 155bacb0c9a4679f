version: v2
clean: true
inputs:
  - directory: ../../protos
# The stubs become packages of this module. In yours, change the prefix.
managed:
  enabled: true
  override:
    - {file_option: go_package_prefix, value: example.com/journey/gen}
plugins:
  - {local: [go, tool, protoc-gen-go], out: gen, opt: paths=source_relative}
  - {local: [go, tool, protoc-gen-go-grpc], out: gen, opt: paths=source_relative}
