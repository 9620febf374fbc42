median_sources = files('median/median.c', 'median/pgm.c')
executable('median-filter', median_sources, dependencies: poclstatic_dep)
