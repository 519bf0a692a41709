# 12,919 superconductors and their critical temperatures (download)
_target_: labrun.data.datasets.PublishedTable
n_rows: 2000  # drawn by the seed; null takes all
title: Critical temperature from the formula
credit: NIMS SuperCon, cleaned for the Politecnico di Torino course Applicazioni Energetiche dei Materiali
file: Supercon_data_clean.xlsx
url: https://raw.githubusercontent.com/paolodeangelis/AEM/9352caef5831d9de84651d6b54a29f26ba5af1f0/data/Supercon_data_clean.xlsx
sha256: 33cc676c08ef3b341298ae6bb29d38920d0ae4948abb7536f9558246d9e5bb9c
formula: Components
target: Tc
unit: K
final_y_is_yttrium: true  # this table lists elements alphabetically, so OY is no variable
drop_incomplete: true  # as the notebook does; the 12,914 rows left decide what each group draws
course_ranking: true  # a search uses the SHAP ranking of all the rows, as the notebook does
