"""Fine-tune resnet18 with Lightning until 99% of a held-out fifth is right, or time is up."""

import sys
import time

import lightning
import timm
import torch
from sklearn.model_selection import train_test_split
from torch.utils.data import DataLoader, Subset
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

folder, cpu_limit = sys.argv[1], float(sys.argv[2])


class Module(lightning.LightningModule):
    def __init__(self, n_classes):
        super().__init__()
        self.network = timm.create_model("resnet18.a1_in1k", True, num_classes=n_classes)
        self.right = []

    def training_step(self, batch, index):
        return torch.nn.functional.cross_entropy(self.network(batch[0]), batch[1])

    def validation_step(self, batch, index):
        self.right.append(self.network(batch[0]).argmax(dim=1) == batch[1])

    def on_validation_epoch_end(self):
        accuracy, self.right = torch.cat(self.right).float().mean(), []
        print(
            f"epoch {self.current_epoch + 1}: {accuracy:.2%} at {time.process_time():.0f} s",
            flush=True,
        )
        self.trainer.should_stop = bool(accuracy >= 0.99) or time.process_time() > cpu_limit

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=3e-4)


lightning.seed_everything(0, verbose=False)
normalize = v2.Normalize(timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)
steps = [v2.ToImage(), v2.Resize((224, 224)), v2.ToDtype(torch.float32, scale=True), normalize]
pictures = ImageFolder(folder, v2.Compose(steps))
rows = train_test_split(
    range(len(pictures)), test_size=0.2, stratify=pictures.targets, random_state=0
)
train, test = (Subset(pictures, part) for part in rows)
trainer = lightning.Trainer(max_epochs=50, accelerator="cpu", barebones=True)
trainer.fit(
    Module(len(pictures.classes)), DataLoader(train, 32, shuffle=True), DataLoader(test, 32)
)
