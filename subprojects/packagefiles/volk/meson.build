project('volk')
meson.override_dependency('volk', declare_dependency(include_directories: '.'))
