if not pytest.found()
    subdir_done()
endif

foreach name : ['scoring', 'coarse']
    test(name, pytest, timeout: 600, depends: undine, priority: 1,
        suite: name == 'coarse' ? ['validation', 'long', 'device'] : ['validation', 'device'],
        args: ['-q', '-rpfEs', '-p', 'no:cacheprovider', files('test_@0@.py'.format(name))],
        env: unthreaded_environment + {
            'UNDINE': undine.full_path(),
            'PYTHONPATH': meson.project_source_root() / 'tools',
            'PYTHONUTF8': '1',
            'PYTHONDONTWRITEBYTECODE': '1',
        })
endforeach
