shader_names += ['viewer/overlay.frag', 'viewer/overlay.vert']
