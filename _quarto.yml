project:
  type: website
  resources: [katex/]

lang: en

format:
  html:
    theme: default # the other themes fetch web fonts
    css: styles.css
    toc: true
    code-overflow: scroll
    code-copy: hover
    highlight-style: a11y
    grid: {body-width: 900px}
    html-math-method: {method: katex, url: /katex/}

website:
  title: hgep
  favicon: favicon.svg
  search: {location: sidebar, type: textbox}
  page-navigation: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Overview
        href: index.ipynb
      - section: The model
        contents:
          - auto: "1*.ipynb"
      - section: Plumbing
        contents:
          - auto: "[02-9]*.ipynb"
      - auto: guides
