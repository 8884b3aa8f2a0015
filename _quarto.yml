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
      - {text: Overview, href: index.ipynb}
      - guides/tour.ipynb
      - section: The model
        contents:
          - 10_ctmp.ipynb
          - 11_mgp.ipynb
          - 12_gep.ipynb
          - 13_hierarchy.ipynb
          - 14_relatives.ipynb
      - section: Data
        contents:
          - 21_emissions.ipynb
          - 09_endings.ipynb
          - 19_identity.ipynb
          - 24_panel.ipynb
          - 28_datasets.ipynb
          - 27_rna.ipynb
      - section: The default sampler
        contents:
          - 29_priors.ipynb
          - 30_draws.ipynb
          - 31_propagation.ipynb
          - 32_filtering.ipynb
          - 33_paths.ipynb
          - 34_conditionals.ipynb
          - 35_effects.ipynb
          - 36_surrogate.ipynb
          - 37_hamiltonian.ipynb
          - 38_starts.ipynb
          - 39_blocked.ipynb
          - 44_warming.ipynb
      - section: The talk's sampler
        contents:
          - 40_franchise.ipynb
          - 41_smc.ipynb
          - 42_pmcmc.ipynb
      - section: Maximum likelihood
        contents:
          - 45_endpoints.ipynb
          - 46_expectations.ipynb
          - 47_climbing.ipynb
          - 48_em.ipynb
          - 49_asymptotics.ipynb
      - section: From draws to answers
        contents:
          - 53_occupancy.ipynb
          - 54_diagnostics.ipynb
          - 55_prediction.ipynb
          - 56_answers.ipynb
          - 57_subjects.ipynb
          - 58_simulation.ipynb
          - 59_checking.ipynb
          - 60_reduction.ipynb
          - 61_states.ipynb
          - 66_plots.ipynb
          - 67_model_plots.ipynb
      - section: Models and experiments
        contents:
          - 71_models.ipynb
          - 73_markov.ipynb
          - 74_hidden.ipynb
          - 75_evaluation.ipynb
          - 90_experiments.ipynb
      - section: Guides
        contents:
          - guides/your_file.ipynb
          - guides/clinical.ipynb
          - guides/from_msm.ipynb
          - guides/checking.ipynb
          - guides/large_data.ipynb
          - guides/command_line.ipynb
      - guides/reference.ipynb
      - guides/benchmarks.ipynb
      - guides/limits.ipynb
      - guides/contributing.ipynb
      - section: Plumbing
        contents:
          - 00_compilation.ipynb
          - 01_randomness.ipynb
          - 02_errors.ipynb
          - 03_developing.ipynb
          - 04_palette.ipynb
          - 05_vectors.ipynb
          - 07_labels.ipynb
          - 08_times.ipynb
          - 20_visits.ipynb
          - 22_tables.ipynb
          - 23_spelling.ipynb
          - 25_coding.ipynb
          - 26_reading.ipynb
          - 50_fitted.ipynb
          - 51_levels.ipynb
          - 52_cohorts.ipynb
          - 64_summary.ipynb
          - 65_storage.ipynb
          - 69_fit.ipynb
          - 70_chains.ipynb
          - 72_structures.ipynb
          - 79_tabulation.ipynb
          - 80_report.ipynb
          - 81_cli.ipynb
