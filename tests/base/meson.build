# tools/windows/check-sources also builds this for Windows, and runs it under Wine.
test('system', executable('test_system', 'test_system.c', dependencies: core), suite: 'base')
