title: Large-Margin Metric Learning
author: The lmca_ref authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", dist, lmca_ref, tests, "*.md"]

execute:
  execute_notebooks: force  # a cache would not notice a change in lmca_ref
  timeout: 300
  show_tb: true
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: false
  config:
    # Jupyter Book's own list, less thebe, whose script throws on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx.ext.autodoc
      - sphinx.ext.autosummary
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - sphinx_exercise
      - sphinx_proof
      - sphinxcontrib.bibtex
      - numpydoc
      - book.tools.extension
    language: en
    # A reference page and its label share a name, and lead to the same place.
    suppress_warnings: [myst.domains, myst.xref_ambiguous]
    html_context: {default_mode: auto}  # unset, the theme logs an error on each page
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      home_page_in_toc: true
      search_bar_text: Search this book
      use_fullscreen_button: false
    nb_render_markdown_format: myst
    nb_mime_priority_overrides: [[html, text/markdown, 25]]  # before text/html
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    togglebutton_hint: Show
    togglebutton_hint_hide: Hide
    mathjax3_config:  # an unknown command is then an error, which tests/test_site.py finds
      tex: {packages: {"[-]": [noundefined]}}
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    default_role: literal
    autodoc_typehints: none
    autosummary_generate: false
    numpydoc_show_class_members: false
    nitpick_ignore_regex:
      - ["py:.*", 'sklearn\..*']  # linking would need the network
      - ["py:obj", '\w+_']  # fitted attributes, which their class describes
