project:
  type: website
website:
  title: hgep
