# Extra trees and a Gaussian process together: the model of the strategy `auto`
_target_: labrun.search.surrogates.Blend
